"""Arithmetic on traced tensors. Affine steps are composed exactly; each ReLU becomes a node."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphs.errors import InputError
from graphs.formats.tracing.affine import Affine, Tensor, dot, exact, forms, tensor_of
from graphs.limits import MAX_DIGITS, MAX_EDGES, MAX_NEURONS, check_limit
from graphs.network import Kind, Network, Node
from graphs.rationals import ONE, ZERO

# Composing two affine maps may cost this many products more than keeping them apart would.
_COMPOSITION_ALLOWANCE = 1_000_000
_MAX_STEPS = 10 * MAX_EDGES
_STEPS_A_RESULT = 5  # making a new entry, beside the products that go into it


class _Recorded(NamedTuple):
    kind: Kind
    layer: int
    form: Affine
    chain: int  # the first node of the chain of links that this node is in


class Tracer:
    """Records the nodes of one network, and keeps the work of tracing it within the limits."""

    def __init__(self) -> None:
        self._nodes: list[_Recorded] = []
        self._edges = 0
        self._steps = 0
        self.rounded_roots = 0
        self.notes: set[str] = set()  # on other ways in which the network differs from the model

    def reserve(self, shape: Iterable[int], steps_each: float = 1) -> None:
        """Account for a tensor before it is made."""
        # An empty tensor can still have a huge side, which a later step would loop over.
        size = math.prod(max(1, int(side)) for side in shape)
        check_limit(size, MAX_EDGES, "entries in a tensor")
        self._steps += math.ceil(size * steps_each)
        check_limit(self._steps, _MAX_STEPS, "arithmetic steps in the model")

    def inputs(self, shape: Sequence[int]) -> Tensor:
        """A tensor of new inputs, numbered in row-major order."""
        self._make_room(math.prod(shape))
        self.reserve(shape)
        entries = (self._record("input", 0, Affine({})) for _ in range(math.prod(shape)))
        return tensor_of(entries, tuple(shape))

    def apply(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Tensor:
        """Add, subtract, multiply or divide, entry by entry, with broadcasting."""
        left, right = np.asarray(left), np.asarray(right)
        self._reserve_result(np.broadcast_shapes(left.shape, right.shape), 1, left, right)
        try:
            return _within_digits(np.asarray(operation(exact(left), exact(right)), dtype=object))
        except ZeroDivisionError:
            raise InputError("it divides by zero") from None

    def matmul(self, left: Tensor, right: Tensor) -> Tensor:
        """The matrix product, by the rules of ``numpy.matmul``."""
        if left.ndim == 1 and right.ndim:
            return self.matmul(left[None], right).squeeze(-min(2, right.ndim))
        if right.ndim == 1 and left.ndim:
            return self.matmul(left, right[:, None])[..., 0]
        if min(left.ndim, right.ndim) == 0 or left.shape[-1] != right.shape[-2]:
            raise InputError(f"shapes {left.shape} and {right.shape} cannot be multiplied")
        batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
        shape = (*batch, left.shape[-2], right.shape[-1])
        inner = max(1, left.shape[-1])
        if math.prod(shape) * inner * (_length(left, right) - 1) > _COMPOSITION_ALLOWANCE:
            self._keep_as_nodes(forms(left) + forms(right))
        self._reserve_result(shape, inner, left, right)
        rows = np.broadcast_to(exact(left), batch + left.shape[-2:])
        columns = np.broadcast_to(exact(right), batch + right.shape[-2:]).swapaxes(-1, -2)
        entries = (dot(rows[at[:-1]], columns[(*at[:-2], at[-1])]) for at in np.ndindex(shape))
        return _within_digits(tensor_of(entries, shape))

    def relu(self, tensor: Tensor) -> Tensor:
        """One new neuron for each entry that depends on the input, all in one layer."""
        self.reserve(tensor.shape, _length(tensor))
        varying = forms(tensor)
        self._make_room(len(varying))
        layer = max(map(self._earliest_layer, varying), default=1)
        entries = (
            self._record("relu", layer, entry) if isinstance(entry, Affine) else max(entry, ZERO)
            for entry in exact(tensor).flat
        )
        return tensor_of(entries, tensor.shape)

    def relu_argument(self, node: int) -> Affine | None:
        """The form that this node rectifies, if it is a neuron."""
        return self._nodes[node].form if self._nodes[node].kind == "relu" else None

    def network(self, outputs: Sequence[Tensor]) -> Network:
        """The network whose outputs are the entries of these tensors, in row-major order."""
        if not self._nodes or not any(tensor.size for tensor in outputs):
            raise InputError("the model needs at least one input and one output")
        self._make_room(sum(tensor.size for tensor in outputs))
        last = 1 + max(node.layer for node in self._nodes)
        for tensor in outputs:
            for entry in exact(tensor).flat:
                self._record(
                    "output", last, entry if isinstance(entry, Affine) else Affine({}, entry)
                )
        return _arranged(self._nodes)

    def _reserve_result(self, shape: tuple[int, ...], products: int, *operands: Tensor) -> None:
        if any(map(forms, operands)):
            check_limit(math.prod(shape), MAX_NEURONS, "values in one layer")
        self.reserve(shape, _STEPS_A_RESULT + products * _length(*operands))

    def _make_room(self, count: int) -> None:
        check_limit(len(self._nodes) + count, MAX_NEURONS, "neurons")

    def _record(self, kind: Kind, layer: int, form: Affine) -> Affine:
        self._edges += len(form.terms)
        check_limit(self._edges, MAX_EDGES, "edges")
        index = len(self._nodes)
        link = self._link(form) if kind == "relu" else None
        chain = index
        if link is not None and self._nodes[link].layer == layer:
            chain = self._nodes[link].chain
        self._nodes.append(_Recorded(kind, layer, Affine(form.terms, form.bias), chain))
        return Affine({index: ONE})

    def _keep_as_nodes(self, entries: list[Affine]) -> None:
        """Give each long form a linear node, and let the form stand for that node from now on."""
        for form in entries:
            if len(form.terms) > 1:
                self._make_room(1)
                node = self._record("linear", max(1, self._latest_layer(form)), form)
                form.terms, form.bias = node.terms, node.bias

    def _latest_layer(self, form: Affine) -> int:
        return max((self._nodes[source].layer for source in form.terms), default=0)

    def _earliest_layer(self, form: Affine) -> int:
        return self._latest_layer(form) + (self._link(form) is None)

    def _link(self, form: Affine) -> int | None:
        """The neuron f, if the form is g - f and g reads the layer before that of f."""
        latest = self._latest_layer(form)
        layers = {source: self._nodes[source].layer for source in form.terms}
        top = [source for source, layer in layers.items() if layer == latest]
        if len(top) != 1 or latest - 1 not in layers.values():
            return None
        return top[0] if form.terms[top[0]] == -1 and self._nodes[top[0]].kind == "relu" else None


def _length(*tensors: Tensor) -> float:
    """The mean number of terms in an entry, summed over the tensors; at least 1."""
    means = (sum(len(f.terms) for f in forms(t)) / max(1, t.size) for t in tensors)
    return max(1, sum(means))


def _within_digits(tensor: Tensor) -> Tensor:
    for entry in tensor.flat:
        numbers = (entry.bias, *entry.terms.values()) if isinstance(entry, Affine) else (entry,)
        longest = max(n.numerator.num_digits() + n.denominator.num_digits() for n in numbers)
        check_limit(longest + len("-/"), MAX_DIGITS, "digits in a composed weight")
    return tensor


def _arranged(recorded: list[_Recorded]) -> Network:
    """Sort by layer, with each chain of links together, and name nodes as architectures do."""
    order = sorted(range(len(recorded)), key=lambda i: (recorded[i].layer, recorded[i].chain, i))
    position = {old: new for new, old in enumerate(order)}
    totals = Counter(node.kind for node in recorded)
    seen: Counter[str] = Counter()
    nodes = []
    for kind, layer, form, _ in (recorded[index] for index in order):
        stem = {"input": "x", "output": "y", "relu": f"h{layer}_", "linear": f"s{layer}_"}[kind]
        seen[stem] += 1
        alone = kind in ("input", "output") and totals[kind] == 1
        terms = dict(sorted((position[source], weight) for source, weight in form.terms.items()))
        name = stem if alone else f"{stem}{seen[stem]}"
        nodes.append(Node(name, kind, layer, form.bias, tuple(terms), tuple(terms.values())))
    return Network(tuple(nodes))
