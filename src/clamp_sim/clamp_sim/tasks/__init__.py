"""The simulated tasks, by name. Each is made from a seed."""

from collections.abc import Callable

from clamp_core.errors import InputError, suggest
from clamp_sim.tasks import bench, open_table, opening
from clamp_sim.tasks.open_table import apple_in_bowl
from clamp_sim.tasks.task import SimTask

__all__ = ["DEFAULT_TASK", "TASKS", "SimTask", "apple_in_bowl", "task_named"]

DEFAULT_TASK = "apple-bowl"

TASKS: dict[str, Callable[[int], SimTask]] = {
    DEFAULT_TASK: apple_in_bowl,
    "donut-canister": opening.donut_canister,
    "drawer": opening.drawer,
    "cabinet": opening.cabinet,
    "sort": open_table.sort,
    "tower": open_table.tower,
    "set-table": open_table.set_table,
    "pack": opening.pack,
    "clear-table": open_table.clear_table,
    "vials": bench.vials,
    "kitting": bench.kitting,
}


def task_named(name: str, seed: int) -> SimTask:
    """Raises `InputError` for an unknown name."""
    if name not in TASKS:
        raise InputError(f"There is no task '{name}'. {suggest(name, TASKS)}")
    return TASKS[name](seed)
