"""The best walk of a suffix along a case. Plain Python that numba can also compile."""

from typing import NamedTuple

import numpy as np

from theorems.provers.case_trees.orders import Integers

NONE = -(2**40)


class Machine(NamedTuple):
    """A state is the ReLUs that are on, and the signs of all slopes. Steps are in a walk's order.

    The steps for the w-th choice of signs of the weights are ``start[w]:start[w + 1]``.
    """

    start: Integers
    steps: Integers  # each row is a state, the state after it, and the score
    on: Integers  # by state
    live: Integers  # by the ReLUs that are on: 1 unless the horizon is cut off from x
    stage: int  # the ReLUs of the first stage


def best_walks(
    machine: Machine, worlds: Integers, cells: Integers, decided: int, price: int, credit: int
) -> Integers:
    """The best score in each world. A row of ``cells`` has the decided ReLUs that are on, the
    number of its stretch, and whether that is live."""
    best, sets = np.full(len(worlds), NONE, np.int64), len(machine.live)
    reached, follows = np.empty(sets, np.int64), np.empty(sets, np.int64)
    score = np.empty(len(machine.on), np.int64)
    for number in range(len(worlds)):
        for on in range(sets):
            ends = 2 - credit * (1 - (machine.live[on] & cells[0, 2]))
            reached[on] = ends if on & decided == cells[0, 0] else NONE
        place = 0
        while place < len(cells):
            first, is_live = place, cells[place, 2]
            for on in range(sets):
                reached[on] += 2 * machine.live[on] if place else 0
                follows[on] = -1
            while place + 1 < len(cells) and cells[place + 1, 1] == cells[first, 1]:
                follows[cells[place, 0]] = cells[place + 1, 0]
                place += 1
            if is_live:
                for state in range(len(score)):
                    score[state] = reached[machine.on[state]]
                cross(machine, worlds[number], follows, decided, price, score)
                reached[:] = NONE
                for state in range(len(score)):
                    on = machine.on[state]
                    if on & decided == cells[place, 0]:
                        reached[on] = max(reached[on], score[state])
            place += 1
        for on in range(sets):
            total = reached[on] - credit * (1 - (machine.live[on] & cells[-1, 2]))
            best[number] = max(best[number], total)
    return best


def cross(
    machine: Machine, world: int, follows: Integers, decided: int, price: int, score: Integers
) -> None:
    """Take the steps inside one stretch. Decided ReLUs switch as ``follows`` says."""
    for step in range(machine.start[world], machine.start[world + 1]):
        state, after = machine.steps[step, 0], machine.steps[step, 1]
        if score[state] > NONE // 2:
            old, new = machine.on[state], machine.on[after]
            gain = machine.steps[step, 2]
            if (old ^ new) & decided:
                gain = gain if follows[old & decided] == new & decided else NONE
            elif (old ^ new) & machine.stage:
                gain -= price
            score[after] = max(score[after], score[state] + gain)
