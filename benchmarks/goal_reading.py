"""How often an instruction is read as its labelled goal, refused, or read wrongly.

A folder holds `instructions.jsonl` (`problem`, `instruction`, and `goal`, where null means refuse;
optionally `rules` that must be among those read), the problems,
 and `domain.pddl` unless they are for the bundled domain.
"""

import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_source, read_text
from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN

OWN_SET = Path(__file__).parent / "instructions"


def readings(folder: Path, reader: str) -> Iterator[tuple[str, str, PlanResult]]:
    """Each instruction, with `right`, `refused` or `wrong`. A refusal that was called for is right."""
    domain = folder / "domain.pddl"
    planner = build_planner(
        Models(reader=reader, planner=NO_MODEL), domain if domain.exists() else BUNDLED_DOMAIN
    )
    for case in map(json.loads, filter(str.strip, read_text(folder / "instructions.jsonl").splitlines())):
        result = planner.plan(PlanRequest(case["instruction"], problem=read_source(folder / case["problem"])))
        if result.status == "refused":
            verdict = "refused" if case["goal"] else "right"
        else:
            same_goal = set(result.goal) == set(case["goal"] or ())
            verdict = "right" if same_goal and set(result.rules) >= set(case.get("rules", ())) else "wrong"
        yield case["instruction"], verdict, result


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[OWN_SET])
    parser.add_argument("--reader", default=Models.reader)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        counts: Counter[str] = Counter()
        for instruction, verdict, result in readings(folder, arguments.reader):
            counts[verdict] += 1
            if verdict != "right":
                print(f"{verdict}: {instruction} -> {' '.join(result.goal) or result.message}", flush=True)
        print(f"{folder}: {counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong")


if __name__ == "__main__":
    main()
