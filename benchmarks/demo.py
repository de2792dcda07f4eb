"""Runs the simulated task over seeds, and scores each run by the simulator's truth."""

import time
from argparse import ArgumentParser
from collections import Counter

import numpy as np

from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_core.config import Models
from clamp_core.scene import Relation
from clamp_sim.build import build_cell
from clamp_sim.tasks import SimTask, apple_in_bowl
from clamp_sim.tasks.props import put


def other_task(task: SimTask, seed: int) -> SimTask:
    """Another instruction about the same table, with the goal that it stands for."""
    names = [placed.name for placed in task.placements]
    first, second = (name for name in names if name.endswith("_block"))
    fruit = next(name for name in names if name in ("banana", "orange", "lemon"))
    goals = [
        [Relation("on", first, second)],
        [Relation("on", fruit, "plate")],
        [Relation("in", first, "bowl"), Relation("in", second, "bowl")],
        [Relation("on", "apple", "plate"), Relation("in", fruit, "bowl")],
        [Relation("on", first, "plate"), Relation("on", second, "plate")],
        [Relation("in", "apple", "bowl"), Relation("in", fruit, "bowl")],
        [Relation("in", second, "mug") if "mug" in names else Relation("on", "bowl", "plate")],
        [Relation("on", "mug" if "mug" in names else "bowl", "plate")],
    ]
    goal = goals[seed % len(goals)]
    return SimTask(put(goal), goal, task.placements)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 10), metavar=("FIRST", "END"))
    parser.add_argument("--other", action="store_true", help="other instructions about each table")
    parser.add_argument("--fast", action="store_true", help="masks and names from the simulator's truth")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    seconds = []
    for seed in range(*arguments.seeds):
        task = other_task(apple_in_bowl(seed), seed) if arguments.other else apple_in_bowl(seed)
        start = time.perf_counter()
        cell = build_cell(task.placements, seed)
        run = run_in_simulator(cell, task, RunSettings(Models(), arguments.fast))
        cell.camera.view.close()
        seconds.append(time.perf_counter() - start)
        verdict = "false success" if run.result.status == "ok" and not run.goal_met else run.result.status
        counts[verdict] += 1
        print(
            f"{seed}: {task.instruction}: {verdict}, {run.result.replans} replans. {run.result.message}",
            flush=True,
        )
    label = " (fast detector)" if arguments.fast else ""
    print(f"{dict(counts)}; median {np.median(seconds):.0f} s a run{label}")


if __name__ == "__main__":
    main()
