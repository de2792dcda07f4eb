"""From a simulated picture and an instruction to a plan, constrained and not. This is our own set."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

from tqdm import tqdm

from benchmarks import masks, runs
from benchmarks.pictures.marks import OUTCOMES, RIGHT, marks
from benchmarks.pictures.tasks import KINDS, task_for
from benchmarks.unconstrained import written_freely
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.plan import PlanRequest
from clamp_core.scene import Scene
from clamp_planner.build import build_planner
from clamp_planner.models.protocol import Prompt
from clamp_planner.planner import ConstrainedPlanner
from clamp_planner.understand import read_request
from clamp_sim.build import Cell, build_cell
from clamp_sim.tasks import apple_in_bowl
from clamp_sim.truth import true_center
from perception_bridge.build import build_detector, build_perceiver

_SAME_PLACE = 0.05
_FREE_TOKENS, _FREE_STEPS = 80, 6
_EXAMPLE = (
    "Objects: gray_pen brown_box black_tray\nTask: put the pen in the box\nWrite the plan.",
    "(pick gray_pen)\n(put-in gray_pen brown_box)",
)

_detector = cache(build_detector)


def attempt(planner: ConstrainedPlanner, models: Models, fast: bool, seed: int) -> runs.Record:
    placements = apple_in_bowl(seed).placements
    cell = build_cell(placements, seed)
    with closing(cell.camera.view):
        camera_pose = cell.camera.read().camera_pose
        assert camera_pose is not None, "the simulator knows its camera's pose"
        task = task_for(seed, placements, camera_pose)
        detector = cell.fast_detector if fast else _detector(models, Workspace())
        scene = build_perceiver(cell.camera, models, Workspace(), detector).perceive(
            planner.parse(task.instruction)
        )
    request = PlanRequest(task.instruction, scene=scene)
    mark = partial(marks, planner, scene, goal=task.goal, bodies=_bodies(cell, scene))
    rows = {}
    if planner.model:
        text = written_freely(planner.model, _bare_prompt(planner, request), _FREE_TOKENS, _is_long_enough)
        rows["Unconstrained"] = {**mark(masks.steps_in(text)), "message": text}
    result = planner.plan(request)
    rows["Constrained"] = {**mark(result.steps), "message": result.message}
    return {
        "kind": task.kind,
        "instruction": task.instruction,
        "seen": [e.name for e in scene.entities],
        "rows": rows,
    }


def totals(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    yield [
        "Decoding",
        "Named by",
        "Scenes",
        "Plans with only known entities",
        *OUTCOMES,
        "Right if cut short",
    ]
    for row in records[0]["rows"]:
        for kind in (*KINDS, "All"):
            marked = [record["rows"][row] for record in records if kind in (record["kind"], "All")]
            known = [mark["known_entities"] for mark in marked if mark["plan"]]
            counts = Counter(mark["outcome"] for mark in marked)
            yield [
                row,
                kind,
                str(len(marked)),
                f"{sum(known)} of {len(known)}",
                *(str(counts[o]) for o in OUTCOMES),
                str(sum(mark["starts_right"] and mark["outcome"] != RIGHT for mark in marked)),
            ]


def failures(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    yield ["Seed", "Instruction", "Seen", "Outcome", "Plan, or why there is none"]
    for seed, record in enumerate(records):
        if (mark := record["rows"]["Constrained"])["outcome"] != RIGHT:
            said = " ".join(mark["plan"]) or mark["message"]
            yield [str(seed), record["instruction"], " ".join(record["seen"]), mark["outcome"], said]


def main() -> None:
    parser = runs.parser_for("benchmarks.pictures", __doc__)
    parser.add_argument("--model", default=Models.planner, metavar="NAME", help="or none")
    parser.add_argument("--reader", default=Models.reader, metavar="NAME", help="or none")
    parser.add_argument("--scenes", type=runs.positive, default=51, metavar="N")
    parser.add_argument("--fast", action="store_true", help="masks and names from the simulator's truth")
    arguments = parser.parse_args()
    models = Models(planner=arguments.model, reader=arguments.reader)
    planner, journal = build_planner(models), runs.Journal(arguments.out / "journals" / "pictures.jsonl")
    records = [
        journal.once((models, arguments.fast, seed), partial(attempt, planner, models, arguments.fast, seed))
        for seed in tqdm(range(arguments.scenes), "Scenes")
    ]
    perception = "the fast detector" if arguments.fast else "real perception"
    title = f"Our own set, with {arguments.model} and {perception}"
    runs.report(
        arguments.out / "pictures.md",
        {title: totals(records), "Constrained, and not right": failures(records)},
    )


def _bodies(cell: Cell, scene: Scene) -> dict[str, str]:
    nearest = {
        entity.name: min(
            (math.dist(entity.position, true_center(cell.world, b)), b) for b in cell.world.things
        )
        for entity in scene.entities
    }
    return {name: body for name, (distance, body) in nearest.items() if distance < _SAME_PLACE}


def _bare_prompt(planner: ConstrainedPlanner, request: PlanRequest) -> Prompt:
    """The planner's own, without the goal that it would read, and with an example of the format instead."""
    prompt = masks.in_pddl(read_request(planner.reader, planner.binding, request).prompt, planner.domain)
    lines = (line for line in prompt.request.splitlines() if not line.startswith("Goal:"))
    return replace(prompt, request="\n".join(lines), examples=(_EXAMPLE,))


def _is_long_enough(text: str) -> bool:
    return len(masks.steps_in(text)) >= _FREE_STEPS


if __name__ == "__main__":
    runs.run(main)
