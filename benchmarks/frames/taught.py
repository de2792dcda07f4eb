"""Teaches a simulated part from one view, and looks for it among five others. Prints a Markdown table.

One of the others is its mirror image. The depth has holes and flying pixels, and the models are real.
"""

import math
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from benchmarks.frames.parts import Part, random_part
from benchmarks.markdown import print_table
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_sim.build import cell_for
from clamp_sim.camera_setup import CameraSetup
from clamp_sim.mjcf import Placement
from clamp_sim.tasks import SimTask
from perception_bridge.build import build_detector
from perception_bridge.perceiver import CameraPerceiver
from perception_bridge.taught.recognizer import Recognizer
from perception_bridge.taught.views import take_view

_NAME = "flange"
_PLACES = [(x, y) for x in (0.36, 0.56) for y in (-0.2, 0.0, 0.2)]
_JITTER = 0.02
_SAME_PLACE = 0.05


@contextmanager
def table_of(
    parts: Sequence[Part], random: np.random.Generator, recognizer: Recognizer | None = None
) -> Iterator[tuple[CameraPerceiver, list[Placement]]]:
    places = random.permutation(_PLACES) + random.uniform(-_JITTER, _JITTER, (len(_PLACES), 2))
    placements = [
        Placement(f"part_{number}", part.thing(), *places[number], yaw=random.uniform(0, math.tau))
        for number, part in enumerate(parts)
    ]
    cell = cell_for(
        SimTask("", [], placements, camera=CameraSetup(artefacts=True)), int(random.integers(1000))
    )
    yield CameraPerceiver(cell.camera, build_detector(Models()), Workspace(), recognizer), placements
    cell.camera.view.close()


def trial(seed: int) -> tuple[str, str]:
    """Returns the outcome with the part on the table, and that with it taken away."""
    random = np.random.default_rng(seed)
    part = random_part(random)
    others = [part.mirrored(), *(random_part(random) for _ in range(4))]
    with table_of([part], random) as (perceiver, _):
        recognizer = Recognizer({_NAME: [take_view(perceiver, Models.matcher)]}, Models.matcher)

    with table_of([part, *others], random, recognizer) as (perceiver, [placed, *_]):
        marked = [entity for entity in perceiver.perceive([_NAME]).entities if _NAME in entity.phrases]
    is_it = [math.dist(entity.position[:2], (placed.x, placed.y)) < _SAME_PLACE for entity in marked]
    present = "Right" if is_it == [True] else "None" if not marked else "Several" if any(is_it) else "Wrong"

    with table_of(others, random, recognizer) as (perceiver, _):
        is_marked = any(_NAME in entity.phrases for entity in perceiver.perceive([_NAME]).entities)
    return present, "Wrong" if is_marked else "None"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 40), metavar=("FIRST", "END"))
    present, absent = zip(*map(trial, range(*parser.parse_args().seeds)), strict=True)
    outcomes = ["Right", "None", "Several", "Wrong"]
    counts = {"On the table": Counter(present), "Taken away": Counter(absent)}
    rows = [[case, *(str(count[outcome]) for outcome in outcomes)] for case, count in counts.items()]
    print_table([["The part", *outcomes], *rows])


if __name__ == "__main__":
    main()
