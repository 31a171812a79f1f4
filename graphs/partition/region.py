"""Activation regions as exact polytopes with affine maps."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import cached_property

from gmpy2 import mpq

from graphs.partition.arrays import set_bits
from graphs.partition.atlas import Atlas
from graphs.partition.domain import Domain
from graphs.partition.polytope import Polytope
from graphs.partition.simplex import inner_point

Row = tuple[Fraction, ...]

_ZERO = Fraction(0)


class Region:
    """One activation region. Each of its measures is worked out when it is first read.

    Regions with the same ``linear_region`` together form one linear region.
    """

    def __init__(self, atlas: Atlas, number: int) -> None:
        self._atlas, self._number, self._pattern = atlas, number, atlas.pattern(number)

    def __repr__(self) -> str:
        return f"<Region with {self._pattern.bit_count()} ReLUs on>"

    @property
    def linear_region(self) -> int:
        """A number that the parts of one linear region share."""
        return int(self._atlas.linear_regions[self._number])

    @cached_property
    def active(self) -> frozenset[Hashable]:
        """The ReLUs that are on."""
        program = self._atlas.program
        return frozenset(
            program.network.nodes[program.relus[r]].id for r in set_bits(self._pattern)
        )

    @cached_property
    def facets(self) -> tuple[Row, ...]:
        """The rows of `polytope` that come from ReLUs."""
        atlas = self._atlas
        forms = atlas.in_domain.inequalities(self._pattern, atlas.walls_of(self._number))
        return tuple(fractions(form / mpq(abs(form[:-1]).max())) for form in forms)

    @cached_property
    def polytope(self) -> tuple[Row, ...]:
        """Rows ``(*a, b)``. The closed region is where ``a @ x + b >= 0`` for all of them."""
        return (*self.facets, *map(fractions, self._atlas.domain.sides()))

    @cached_property
    def affine_map(self) -> tuple[Row, ...]:
        """A row ``(*a, b)`` for each output, which is ``a @ x + b`` on the region."""
        return tuple(map(fractions, self._atlas.in_domain.outputs(self._pattern).rationals().T))

    @property
    def slopes(self) -> tuple[Row, ...]:
        """The gradient of each output."""
        return tuple(row[:-1] for row in self.affine_map)

    @cached_property
    def point(self) -> Row:
        """A point strictly inside, but for the flat sides of the box."""
        atlas = self._atlas
        point = inner_point(atlas.inequalities(self._number), atlas.solid.bounds, atlas.budget)
        return fractions(atlas.domain.with_flat_sides(point))

    @cached_property
    def _shape(self) -> Polytope:
        atlas = self._atlas
        return Polytope(atlas.inequalities(self._number), atlas.solid, atlas.budget)

    @cached_property
    def vertices(self) -> tuple[Row, ...]:
        """The closed region is their convex hull, plus all sums of multiples of the `rays`.

        A region that holds a whole line has no true vertex, and gives a point of each least face.
        """
        return vertices_of(self._shape, self._atlas.domain)

    @cached_property
    def rays(self) -> tuple[Row, ...]:
        """The directions in which the region is unbounded."""
        return rays_of(self._shape, self._atlas.domain)

    @cached_property
    def volume(self) -> Fraction | float:
        """In the coordinates whose side is not flat. It is ``math.inf`` if there are rays."""
        volume = self._shape.volume()
        return volume if isinstance(volume, float) else fraction(volume)


def list_regions(atlas: Atlas) -> list[Region]:
    return [Region(atlas, number) for number in range(len(atlas))]


def vertices_of(shape: Polytope, domain: Domain) -> tuple[Row, ...]:
    """Those of a polytope in the domain's free coordinates, in all of its coordinates."""
    return tuple(fractions(domain.with_flat_sides(point)) for point in sorted(shape.points))


def rays_of(shape: Polytope, domain: Domain) -> tuple[Row, ...]:
    given = (dict(zip(domain.free_axes(), ray, strict=True)) for ray in sorted(shape.rays))
    return tuple(fractions(ray.get(axis, 0) for axis in range(domain.dimension)) for ray in given)


def fraction(number: mpq) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator)) if number else _ZERO


def fractions(numbers: Iterable[mpq]) -> Row:
    return tuple(map(fraction, numbers))
