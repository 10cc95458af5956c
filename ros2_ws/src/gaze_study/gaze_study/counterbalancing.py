"""Counterbalanced orders of conditions and tasks."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def balanced_latin_square(items: Sequence[T]) -> list[list[T]]:
    """Return the rows of a Williams design, which balances position and first-order carry-over.

    Each item appears equally often at each position, and follows each other item equally often.
    An odd number of items needs the reversed rows as well, which doubles the number of rows.
    """
    count = len(items)
    first_row = [(i + 1) // 2 if i % 2 else -i // 2 for i in range(count)]  # 0, 1, -1, 2, -2, ...
    rows = [[items[(index + shift) % count] for index in first_row] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows


def plan_trials(
    conditions: Sequence[str], tasks: Sequence[str], split_tasks: bool, order_index: int
) -> list[tuple[str, str]]:
    """Return the (condition, task) of each trial for the participant at `order_index`, from 0.

    Trials are blocked by condition. A round is one participant for each row of the conditions'
    Latin square. Everyone in a round gets the tasks in the same order, so that no task is
    confounded with a condition. With `split_tasks`, each task is done in only one condition;
    otherwise it is done in all of them.
    """
    condition_orders = balanced_latin_square(conditions)
    round_index, row = divmod(order_index, len(condition_orders))
    task_sets = len(conditions) if split_tasks else 1
    trials = []
    for block, condition in enumerate(condition_orders[row]):
        task_orders = balanced_latin_square(tasks[(block + round_index) % task_sets :: task_sets])
        task_order = task_orders[(block + round_index // task_sets) % len(task_orders)]
        trials += [(condition, task) for task in task_order]
    return trials
