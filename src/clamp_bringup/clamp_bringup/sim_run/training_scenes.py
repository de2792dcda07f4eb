"""Simulated problems with their pictures, for training guides. They are perceived with the fast detector."""

import random
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from PIL import Image

from clamp_core.cell.workspace import Workspace
from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import InputError
from clamp_core.files import write_text
from clamp_core.pictures import write_picture
from clamp_core.plan import PlanRequest
from clamp_core.progress import with_progress, without_chatter
from clamp_core.protocols import Planner
from clamp_core.scene import Scene
from clamp_planner.build import build_planner
from clamp_sim.build import build_cell
from clamp_sim.tasks import apple_in_bowl
from perception_bridge.build import build_perceiver

_NO_MODELS = Models(planner=NO_MODEL, reader=NO_MODEL)
_SUFFIXES = (".png", ".instruction", ".pddl")
_MOST_CLAUSES = 3


def write_scenes(folder: Path, seeds: Sequence[int]) -> int:
    """Writes `scene-SEED.pddl`, `.png` and `.instruction` for each seed that gives a plan, and says how many.

    Raises `InputError` if any of those files exists.
    """
    files = {seed: [folder / f"scene-{seed}{suffix}" for suffix in _SUFFIXES] for seed in seeds}
    for path in chain.from_iterable(files.values()):
        if path.exists():
            raise InputError(f"{path} exists, and is never overwritten. Give another --out or --seed.")
    planner = build_planner(_NO_MODELS)
    rendering = with_progress(seeds, "Rendering scenes")
    written = 0
    with without_chatter():
        for seed in rendering:
            if _write_scene(planner, seed, *files[seed]):
                written += 1
    return written


def _write_scene(planner: Planner, seed: int, picture: Path, words: Path, problem: Path) -> bool:
    cell = build_cell(apple_in_bowl(seed).placements, seed)
    scene = build_perceiver(cell.camera, _NO_MODELS, Workspace(), cell.fast_detector).perceive()
    cell.camera.view.close()
    instruction = _instruction(scene, random.Random(seed))
    result = planner.plan(PlanRequest(instruction, scene=scene))
    if not result.steps or scene.image is None:
        return False
    write_picture(picture, Image.fromarray(scene.image))
    write_text(words, f"{instruction}\n")
    write_text(problem, result.problem)
    return True


def _instruction(scene: Scene, rng: random.Random) -> str:
    things = [entity for entity in scene.entities if entity.kind == "object"]
    moved = rng.sample(things, min(rng.randint(1, _MOST_CLAUSES), len(things)))
    places = [
        f"{'in' if entity.kind == 'container' else 'on'} the {entity.name}"
        for entity in scene.entities
        if entity not in moved and (entity.kind != "object" or entity.label == "block")
    ]
    clauses = []
    for thing in moved:
        place = rng.choice([*places, "in a container"])
        clauses.append(f"the {thing.name} {place}")
        if "block" in place:
            # A block takes only one thing.
            places.remove(place)
    return f"put {' and '.join(clauses)}".replace("_", " ")
