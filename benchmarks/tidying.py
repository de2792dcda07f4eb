"""Writes tables to tidy, as problems for guides and the ladder. Each thing may go to any of 3 to 5 places."""

import random
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks import runs
from clamp_core.plan import PlanRequest, Source, Step

_ROOMS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_INSTRUCTIONS = ("tidy up", "put everything away", "put each thing in a suitable place", "clear the table")
_HALVES = {"even": range(0, len(_ROOMS), 2), "odd": range(1, len(_ROOMS), 2)}
_THINGS_A_PROBLEM = 3


class Tidying(NamedTuple):
    instruction: str
    problem: str
    """In PDDL, with the goal."""
    belongs: Mapping[str, str]
    """The sensible place for each thing."""

    @property
    def request(self) -> PlanRequest:
        return PlanRequest(self.instruction, problem=Source(self.problem, "tidying"))


def tasks(rooms: Sequence[int] = range(len(_ROOMS)), seed: int = 0, small: bool = False) -> Iterator[Tidying]:
    """One task for each room. The seed picks the instruction, and the order in which everything is listed.

    A small task has only some of the things, and one container is closed, so that plans differ in length too.
    """
    for number in rooms:
        rng = random.Random(f"{number} {seed}")
        instruction = rng.choice(_INSTRUCTIONS)
        room = _ROOMS[number]
        belongs = {thing: place.split()[-1] for place, things in room.items() for thing in things.split()}
        things = rng.sample(list(belongs), _THINGS_A_PROBLEM if small else len(belongs))
        places = {place.split()[-1]: place.startswith("on ") for place in rng.sample(list(room), len(room))}
        containers = [place for place, is_surface in places.items() if not is_surface]
        closed = rng.sample(containers, 1) if small else []
        yield Tidying(instruction, _problem(things, places, closed), {name: belongs[name] for name in things})


def sensible(belongs: Mapping[str, str], steps: Sequence[Step]) -> list[bool]:
    """For each thing, whether the last step that moves it leaves it where it belongs."""
    ends = {step.arguments[0]: step.arguments[-1] for step in steps if step.arguments}
    return [ends.get(thing) == place for thing, place in belongs.items()]


def _problem(things: Sequence[str], places: Mapping[str, bool], closed: Sequence[str]) -> str:
    """`places` says of each whether it is a surface."""
    objects = [f"{thing} - item" for thing in things]
    objects += [f"{place} - {'surface' if flat else 'container'}" for place, flat in places.items()]
    facts = [*(f"(on-table {thing})" for thing in things), *(f"(closed {place})" for place in closed)]
    goals = []
    for thing in things:
        anywhere = (f"({'on' if flat else 'in'} {thing} {place})" for place, flat in places.items())
        goals.append(f"(or {' '.join(anywhere)})")
    return (
        f"(define (problem tidying) (:domain tabletop) (:objects {' '.join(objects)})\n"
        f"  (:init (hand-empty) {' '.join(facts)})\n  (:goal (and {' '.join(goals)})))\n"
    )


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.tidying", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--rooms", choices=list(_HALVES), required=True, help="no thing is in both halves")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="each gives ten problems")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for seed in arguments.seeds:
        for number, task in enumerate(tasks(_HALVES[arguments.rooms], seed, small=True)):
            stem = arguments.out / f"{arguments.rooms}-{seed}-{number}"
            stem.with_suffix(".pddl").write_text(task.problem)
            stem.with_suffix(".instruction").write_text(task.instruction)
            stem.with_suffix(".yaml").write_text(yaml.safe_dump(task.belongs))


if __name__ == "__main__":
    runs.run(main)
