import grimp
import networkx as nx


def test_no_modules_import_each_other_in_a_circle():
    modules = grimp.build_graph("graphs", "theorems", "checks", "depthsep", cache_dir=None)
    imported = {name: modules.find_modules_directly_imported_by(name) for name in modules.modules}
    circles = nx.strongly_connected_components(nx.DiGraph(imported))
    assert [circle for circle in circles if len(circle) > 1] == []
