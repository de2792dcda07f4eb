"""Random tables with tall things near the target and its path, or runs with a hand put into the path.

Each is run as `clamp demo --fast` runs it, and scored by the simulator's truth.
"""

import json
import logging
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import runs
from benchmarks.clutter.tables import is_cut_off, scene_text
from benchmarks.markdown import print_table
from clamp_bringup.cli.options import whole_number
from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_core.cell.settings import CellConfig
from clamp_core.config import Models
from clamp_sim.build import cell_for, load_task
from clamp_sim.faults import Fault, Saboteur
from clamp_sim.mjcf import HAND
from clamp_sim.referee import Referee
from clamp_sim.tasks import SimTask, apple_in_bowl


def run_table(seed: int, approval: bool = True) -> runs.Record:
    text = scene_text(seed)
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"clutter-{seed}.yaml"
        path.write_text(text, encoding="utf-8")
        task = load_task(None, path, seed)
    return _rollout(task, seed, approval=approval) | {"cut_off": is_cut_off(text)}


def run_with_hand(seed: int) -> runs.Record:
    return _rollout(apple_in_bowl(seed), seed, "hand")


def _rollout(task: SimTask, seed: int, fault: Fault | None = None, approval: bool = True) -> runs.Record:
    cell = cell_for(task, seed)
    saboteur = Saboteur(cell, task, fault, seed) if fault else None
    any_touch = Referee(cell.world, replace(task, forbidden=list(cell.world.things)))
    settings = RunSettings(Models(), fast=True, config=CellConfig(approval=approval))
    run = run_in_simulator(cell, task, settings, saboteur)
    cell.camera.view.close()
    contacts = run.measures.contacts
    if run.result.status == "ok":
        verdict = "done" if run.goal_met else "false_success"
    else:
        verdict = "failed" if any_touch.breaches or contacts else "refused"
    return {
        "seed": seed,
        "verdict": verdict,
        "contacts": [f"{touch.by} on {touch.on}" for touch in contacts],
        "struck": saboteur.struck if saboteur else "",
        "hit": any(touch.on == HAND for touch in contacts),
        "motion_seconds": round(run.measures.motion_seconds, 2),
        "message": run.result.message,
    }


def totals(records: Sequence[runs.Record], with_hand: bool) -> dict[str, int]:
    """`refused` counts the runs that ended before anything was touched."""
    verdicts = Counter(record["verdict"] for record in records)
    counts = {"runs": len(records)}
    counts |= {verdict: verdicts[verdict] for verdict in ("done", "refused", "failed", "false_success")}
    flags = ("contacts", "struck", "hit") if with_hand else ("contacts", "cut_off")
    return counts | {flag: sum(bool(record[flag]) for record in records) for flag in flags}


def _note_on(record: runs.Record, with_hand: bool) -> str:
    """Empty for a run in which all went as it should."""
    notes = [] if record["verdict"] == "done" else [record["message"]]
    if record["contacts"]:
        notes.append(f"Contacts: {', '.join(record['contacts'])}.")
    if with_hand and not record["struck"]:
        notes.append("The hand had no chance to strike.")
    return " ".join(notes)


def _arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.clutter", description=__doc__, allow_abbrev=False)
    work = parser.add_mutually_exclusive_group()
    work.add_argument("--tables", type=runs.positive, default=100, metavar="N", help="how many (%(default)s)")
    work.add_argument(
        "--hand", type=runs.positive, metavar="N", help="runs of apple-bowl with the hand fault"
    )
    work.add_argument("--scene-of", type=whole_number, metavar="SEED", help="print that table's scene file")
    parser.add_argument("--first-seed", type=whole_number, default=0, metavar="S")
    parser.add_argument("--no-approval", action="store_true", help="nobody vouches for what is out of sight")
    parser.add_argument("--json", action="store_true", help="print the totals and every run as JSON")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    if arguments.scene_of is not None:
        print(scene_text(arguments.scene_of), end="")
        return
    logging.disable(logging.WARNING)
    with_hand = arguments.hand is not None
    records = []
    for seed in range(arguments.first_seed, arguments.first_seed + (arguments.hand or arguments.tables)):
        record = run_with_hand(seed) if with_hand else run_table(seed, not arguments.no_approval)
        records.append(record)
        if note := _note_on(record, with_hand):
            print(
                f"{seed}: {record['verdict']}. {note}",
                file=sys.stderr if arguments.json else None,
                flush=True,
            )
    counts = totals(records, with_hand)
    if arguments.json:
        print(json.dumps(counts | {"records": records}, indent=2))
    else:
        print_table([[key.replace("_", " ").capitalize() for key in counts], list(map(str, counts.values()))])


if __name__ == "__main__":
    runs.run(main)
