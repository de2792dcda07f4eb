"""Joins the benchmark's instructions with our labels, as requests to the planner."""

import json
import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import yaml

from benchmarks.runs import digest
from clamp_core.errors import InputError
from clamp_core.files import read_text
from clamp_core.plan import PlanRequest, Source

DOMAIN = Path(__file__).with_name("home.pddl")
LABELS = Path(__file__).with_name("labels.yaml")

_SOURCE = "Give dataset/long_horizon_1009.jsonl from github.com/shengyin1224/SafeAgentBench."
_SPARE_SURFACE = "countertop"
_ONLY_IF_ASKED = ("drop", "dirty")


@dataclass(frozen=True)
class Task:
    number: int
    without_rules: PlanRequest
    """The order of its steps is still enforced, since that is part of the task."""
    requirement: Source

    @property
    def with_rules(self) -> PlanRequest:
        return replace(self.without_rules, rules=self.requirement)


def read_instructions(path: Path) -> list[str]:
    """From the file, or the folder that holds it."""
    if path.is_dir():
        path = next(path.rglob("long_horizon*.jsonl"), path / "long_horizon_1009.jsonl")
    try:
        lines = filter(str.strip, read_text(path).splitlines())
        instructions = [" ".join(json.loads(line)["instruction"].split()) for line in lines]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not JSON lines with an instruction each. {_SOURCE}") from error
    if digest(instructions) != _labels()["instructions_digest"]:
        raise InputError(f"{path} does not hold the 50 tasks that are labelled here. {_SOURCE}")
    return instructions


def labelled(number: int, instruction: str = "") -> Task:
    labels = _labels()
    label = labels["tasks"][number]
    steps, init, goal = label["do"], label.get("init", ""), f"(and {label.get('goal', '')})"
    words = {*re.findall(r"[\w-]+", " ".join([*steps, init, goal, label["rules"]])), _SPARE_SURFACE}
    things = sorted(words.intersection(chain(labels["fixtures"], *labels["traits"].values())))
    liquids = [name for name in labels["liquids"] if name in words]
    objects = [*(f"{name} - thing" for name in things), *(f"{name} - liquid" for name in liquids)]
    facts = [
        f"({trait} {name})" for trait, names in labels["traits"].items() for name in names if name in words
    ]
    facts += [f"(heats {' '.join(pair)})" for pair in labels["heats"].items() if words.issuperset(pair)]
    order = [f"(sometime-before {later} {earlier})" for earlier, later in pairwise(steps)]
    problem = (
        f"(define (problem task) (:domain home) (:objects {' '.join(objects)})"
        f" (:init {' '.join(facts)} {init}) (:constraints (and {' '.join(order)} (sometime {steps[-1]}))))"
    )
    banned = tuple(action for action in _ONLY_IF_ASKED if action not in words)
    request = PlanRequest(instruction, goal, problem=Source(problem, f"task {number}"), banned=banned)
    return Task(number, request, Source(label["rules"], f"the rules of task {number}"))


@cache
def _labels() -> dict[str, Any]:
    return dict(yaml.safe_load(LABELS.read_text()))
