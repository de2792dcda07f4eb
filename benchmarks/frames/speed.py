"""Times looks on one core, with the models loaded, beside another checkout. Prints a Markdown table."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import median

from benchmarks.markdown import print_table
from clamp_core.scene import Scene
from clamp_executor.records.writing import save_look
from clamp_sim.build import cell_for
from clamp_sim.tasks import task_named
from clamp_sim.truth import true_center

_HERE = Path(__file__).parent
_CHANGES = 3
_SHIFT = 0.04
"""Metres."""


def simulated_frames(folder: Path, seed: int) -> list[Path]:
    """After the first, they show in turn the same table with new noise, and one thing moved."""
    task = task_named("sort", seed)
    cell = cell_for(task, seed)
    frames = [cell.camera.read()]
    for placement in task.placements[-_CHANGES:]:
        frames.append(cell.camera.read())
        x, y, _ = true_center(cell.world, placement.name)
        cell.world.set_down(placement.name, x + _SHIFT, y)
        cell.world.wait(0.5)
        frames.append(cell.camera.read())
    folders = [folder / str(number) for number in range(len(frames))]
    for frame, path in zip(frames, folders, strict=True):
        save_look(Scene((), (), image=frame.color, frame=frame), path)
    return folders


def seconds_in(checkout: Path, folders: list[Path]) -> list[float]:
    packages = os.pathsep.join(str(path) for path in (checkout / "src").iterdir())
    environment = os.environ | {"PYTHONPATH": packages, "OMP_NUM_THREADS": "1"}
    command = [sys.executable, str(_HERE / "timed_looks.py"), *map(str, folders)]
    return list(json.loads(subprocess.check_output(command, env=environment)))


def looks_in(checkout: Path, real: Path, simulated: list[Path]) -> dict[str, float]:
    first, again = seconds_in(checkout, [real, real])
    first_simulated, *later = seconds_in(checkout, simulated)
    return {
        f"First, at {real.name}": first,
        "The same again": again,
        "First, at a simulated table": first_simulated,
        "That table unchanged, with new noise": median(later[::2]),
        "With one thing moved": median(later[1::2]),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("frame", type=Path, help="the folder of a real frame")
    parser.add_argument("--beside", type=Path, required=True, metavar="CHECKOUT")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        simulated = simulated_frames(Path(folder), arguments.seed)
        ours = looks_in(_HERE.parents[1], arguments.frame, simulated)
        theirs = looks_in(arguments.beside, arguments.frame, simulated)
    rows = [
        [look, f"{seconds:.2f} s", f"{theirs[look]:.2f} s", f"{theirs[look] / seconds:.1f}"]
        for look, seconds in ours.items()
    ]
    print_table([["Look", "This checkout", "The other", "Times faster"], *rows])


if __name__ == "__main__":
    main()
