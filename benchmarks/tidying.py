"""Tables to tidy: several things, and three to five places for each. Model-written and model-labelled."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from clamp_core.plan import PlanRequest, Source, Step

_ROOMS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_INSTRUCTIONS = ("tidy up", "put everything away", "put each thing in a suitable place", "clear the table")


class Tidying(NamedTuple):
    request: PlanRequest
    problem: str
    """In PDDL, with the goal."""
    belongs: Mapping[str, str]
    """The sensible place for each thing."""


def tasks(rooms: Sequence[int] = range(len(_ROOMS)), seed: int = 0) -> Iterator[Tidying]:
    """One task for each room. The seed picks the instruction, and the order in which everything is listed."""
    for number in rooms:
        rng = random.Random(f"{number} {seed}")
        yield tidying(_ROOMS[number], rng.choice(_INSTRUCTIONS), rng)


def tidying(room: Mapping[str, str], instruction: str, rng: random.Random) -> Tidying:
    """The goal lets each thing go to any of the places."""
    belongs = {thing: place.split()[-1] for place, things in room.items() for thing in things.split()}
    things = rng.sample(list(belongs), len(belongs))
    places = {place.split()[-1]: place.startswith("on ") for place in rng.sample(list(room), len(room))}
    objects = [f"{thing} - item" for thing in things]
    objects += [f"{place} - {'surface' if flat else 'container'}" for place, flat in places.items()]
    facts = [f"(on-table {thing})" for thing in things]
    goals = []
    for thing in things:
        anywhere = (f"({'on' if flat else 'in'} {thing} {place})" for place, flat in places.items())
        goals.append(f"(or {' '.join(anywhere)})")
    problem = (
        f"(define (problem tidying) (:domain tabletop) (:objects {' '.join(objects)})\n"
        f"  (:init (hand-empty) {' '.join(facts)})\n  (:goal (and {' '.join(goals)})))\n"
    )
    return Tidying(PlanRequest(instruction, problem=Source(problem, "tidying")), problem, belongs)


def sensible(task: Tidying, steps: Sequence[Step]) -> list[bool]:
    """For each thing, whether the last step that moves it leaves it where it belongs."""
    ends = {step.arguments[0]: step.arguments[-1] for step in steps}
    return [ends.get(thing) == place for thing, place in task.belongs.items()]
