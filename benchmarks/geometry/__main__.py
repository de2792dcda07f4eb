"""Random tables with racks, trays, blockers, spatial goals, shelves and untaught drawers, and hopeless ones.

Each is run as `clamp demo --scene` runs it, and scored by the simulator's truth.
"""

import json
import logging
import re
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml

from benchmarks import runs
from benchmarks.geometry.impossible import IMPOSSIBLE
from benchmarks.geometry.tables import KINDS, Entry, drawn
from benchmarks.markdown import print_table
from clamp_bringup.cli.options import whole_number
from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_core.config import Models
from clamp_core.plan import Step
from clamp_executor.loop.rehearsal import Rehearsal, Verdict
from clamp_sim.build import cell_for, load_task
from clamp_sim.referee import Referee
from clamp_sim.tasks import SimTask

_HOPELESS = "impossible"


def scene_of(kind: str, seed: int) -> Entry:
    return drawn(IMPOSSIBLE[seed % len(IMPOSSIBLE)] if kind == _HOPELESS else KINDS[kind], seed)


def text_of(scene: Entry) -> str:
    keys = {key: value for key, value in scene.items() if key != "cause"}
    return yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, width=200)


def run_table(kind: str, seed: int, fast: bool = True) -> runs.Record:
    scene = scene_of(kind, seed)
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{kind}-{seed}.yaml"
        path.write_text(text_of(scene), encoding="utf-8")
        # Plain shapes do not look like what they are called, so the formal goal is used.
        record = rollout(replace(load_task(None, path, seed), instruction=""), seed, fast)
    if "cause" in scene:
        is_true_cause = record["verdict"] == "refused" and re.search(scene["cause"], record["message"])
        record["verdict"] = "done" if is_true_cause else record["verdict"].replace("done", "false_success")
    return {"kind": kind, **record}


def rollout(task: SimTask, seed: int, fast: bool) -> runs.Record:
    cell = cell_for(task, seed)
    any_touch = Referee(cell.world, replace(task, forbidden=list(cell.world.things)))
    rehearsals: list[tuple[float, bool]] = []
    of_plan = Rehearsal.of_plan

    def timed(rehearsal: Rehearsal, steps: Sequence[Step]) -> Verdict:
        start = time.process_time()
        verdict = of_plan(rehearsal, steps)
        rehearsals.append((time.process_time() - start, verdict.hindrance is None))
        return verdict

    settings = RunSettings(Models().without_language(), fast=fast)
    with patch.object(Rehearsal, "of_plan", timed):
        run = run_in_simulator(cell, task, settings)
    cell.camera.view.close()
    result = run.result
    if result.status == "ok":
        verdict = "done" if run.goal_met else "false_success"
    else:
        verdict = "failed" if any_touch.breaches or result.steps else "refused"
    return {
        "seed": seed,
        "verdict": verdict,
        "contacts": [f"{touch.by} on {touch.on}" for touch in run.measures.contacts],
        "long_fall": "could not go low enough" in result.message,
        "steps": len(result.steps),
        "setbacks": result.setbacks,
        "largest_drop": round(run.measures.largest_drop, 3),
        "rehearsal_seconds": round(next((seconds for seconds, passed in rehearsals if passed), 0), 2),
        "all_rehearsal_seconds": round(sum(seconds for seconds, _ in rehearsals), 2),
        "motion_seconds": round(run.measures.motion_seconds, 2),
        "message": result.message,
    }


def rows(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    """A hopeless table counts as done if it is refused, before a touch, with the true cause."""
    yield [
        "Tables",
        "Done",
        "False success",
        "With contact",
        "With a long fall",
        "With a setback",
        "Rehearsal / motion",
    ]
    for kind in dict.fromkeys(record["kind"] for record in records):
        own = [record for record in records if record["kind"] == kind]
        verdicts = Counter(record["verdict"] for record in own)
        counts = [sum(bool(record[key]) for record in own) for key in ("contacts", "long_fall", "setbacks")]
        motion = sum(record["motion_seconds"] for record in own if record["steps"])
        share = f"{sum(record['rehearsal_seconds'] for record in own) / motion:.2f}" if motion else ""
        yield [
            kind,
            f"{verdicts['done']} of {len(own)}",
            str(verdicts["false_success"]),
            *map(str, counts),
            share,
        ]


def _arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.geometry", description=__doc__, allow_abbrev=False)
    kinds = [*KINDS, _HOPELESS]
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--seeds", type=whole_number, nargs=2, default=(0, 20), metavar=("FIRST", "END"))
    parser.add_argument("--real-perception", action="store_true", help="in place of the fast detector")
    parser.add_argument("--scenes", action="store_true", help="print the scene files, and run nothing")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    tables = [(kind, seed) for kind in arguments.kinds for seed in range(*arguments.seeds)]
    if arguments.scenes:
        print("---\n".join(text_of(scene_of(kind, seed)) for kind, seed in tables), end="")
        return
    logging.disable(logging.WARNING)
    records = []
    for kind, seed in tables:
        records.append(run_table(kind, seed, fast=not arguments.real_perception))
        print(json.dumps(records[-1]), flush=True)
    print_table(rows(records))


if __name__ == "__main__":
    runs.run(main)
