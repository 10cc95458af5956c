"""Counterbalanced orders of conditions and tasks."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def balanced_orders(items: Sequence[T]) -> list[list[T]]:
    """Williams's Latin square: each item is equally often in each place, and after each other.

    An odd number of items needs the square's mirror image too.
    """
    count = len(items)
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    rows = [[items[(index + shift) % count] for index in zigzag] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows


def plan(
    conditions: Sequence[str], tasks: Sequence[str], shared_out: bool, number: int
) -> list[tuple[str, str]]:
    """The condition and task of each trial of the participant with that number, from 0.

    Conditions come in blocks. All of one round through their orders get the tasks in the same
    order, so that no task is tied to a condition. Tasks that are `shared_out` come only once.
    """
    orders = balanced_orders(conditions)
    round_, row = divmod(number, len(orders))
    sets = len(conditions) if shared_out else 1
    trials = []
    for block, condition in enumerate(orders[row]):
        own = balanced_orders(tasks[(block + round_) % sets :: sets])
        trials += [(condition, task) for task in own[(block + round_ // sets) % len(own)]]
    return trials
