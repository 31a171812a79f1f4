"""From what a user asks to the kind of problem that it is, and to the search for that kind."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from graphs.disk import PathLike
from graphs.errors import InputError
from graphs.functions.pwl import LINE
from theorems.maxima.beside import narrow_with_signs
from theorems.maxima.conditioned import Conditioned, narrow_within
from theorems.maxima.driver import Interval, Settings, narrow
from theorems.maxima.problem import Problem
from theorems.maxima.regional import Regional, is_linear
from theorems.maxima.regions import narrow_regions
from theorems.provers.conditions.reading import read_declared, read_given, read_on
from theorems.provers.conditions.tree import suits_signs

if TYPE_CHECKING:
    from graphs.convert import Graph


def read_problem(
    architecture: Graph | PathLike, given: object = None, on: object = None, count: object = None
) -> Problem:
    """What a user asks about. The assumptions on a graph's symbols join the condition."""
    declared: list[str] = []
    if isinstance(architecture, str | os.PathLike):
        problem = Problem.read(architecture)
    else:
        network, declared = read_declared(architecture)
        problem = Problem(network)
    condition, interval = read_given([*declared, given]), read_on(on)
    linear = is_linear(count, problem.has_several_inputs)
    if problem.has_several_inputs:
        if condition or interval != LINE:
            raise InputError("a side condition or an interval needs an architecture of one input")
        return Regional(problem.network, problem.architecture, linear)
    if condition or interval != LINE:
        return Conditioned(problem.network, problem.architecture, condition, interval)
    return problem


def settle(problem: Problem, target: int | None, settings: Settings) -> Interval:
    """As `narrow`, for any problem."""
    if isinstance(problem, Regional):
        return narrow_regions(problem, target, settings)
    if isinstance(problem, Conditioned):
        return narrow_within(problem, target, settings)
    if suits_signs(problem.network):
        return narrow_with_signs(problem, target, settings)
    return narrow(problem, target, settings)
