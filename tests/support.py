"""Builders that several test modules share."""

import time
from pathlib import Path

import numpy as np
import pytest

from clamp_core.config import Models
from clamp_core.plan import PlanRequest, Source
from clamp_core.scene import TABLE, Entity, Relation, Scene
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_problem

ROOT = Path(__file__).parent.parent
NO_MODELS = Models(planner="none", reader="none")


def outside_data(name):
    """Public data that is not part of the project; see docs/results/README.md."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"no {name} data beside the checkout")
    return path


def parsed(domain_text, problem_text):
    domain = read_domain(Source(domain_text, "domain.pddl"))
    return domain, read_problem(Source(problem_text, "problem.pddl"), domain)


def planner_for(folder, domain_text, binding_text=None, decoding=None):
    (folder / "domain.pddl").write_text(domain_text)
    if binding_text:
        (folder / "domain.yaml").write_text(binding_text)
    return build_planner(NO_MODELS, folder / "domain.pddl", decoding)


def tabletop_problem(objects, init, goal=""):
    goal = f"(:goal (and {goal}))" if goal else ""
    text = f"(define (problem p) (:domain tabletop) (:objects {objects}) (:init (hand-empty) {init}) {goal})"
    return Source(text, "problem.pddl")


def plan_tabletop(problem, decoding=None, **request):
    return build_planner(NO_MODELS, BUNDLED_DOMAIN, decoding).plan(PlanRequest(problem=problem, **request))


def entity(name, x=0.4, y=0.0, kind="object", size=0.05, phrases=()):
    color, label = name.split("_")[:2]
    return Entity(name, label, color, kind, (0, 0, 1, 1), (x, y, size / 2), (size,) * 3, phrases=phrases)


def scene_of(*entities, relations=()):
    """Seen from the robot's side: +y is to the left. Whatever has no relation is on the table."""
    related = {relation.subject for relation in relations}
    on_table = [Relation("on", e.name, TABLE) for e in entities if e.name not in related]
    camera = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0.5], [0, 0, 0, 1.0]])
    return Scene(entities, (*relations, *on_table), camera_pose=camera)


def lines(result):
    return [str(step) for step in result.steps]


def eventually(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "the condition never held"
        time.sleep(0.02)
    return value


def simulated_executor(perceiver, planner, arm, workspace, graspgen="", **options):
    from clamp_core.cell.settings import Box, CellConfig
    from clamp_executor.build import build_executor

    box = Box(low=workspace.low, high=workspace.high)
    config = CellConfig(workspace=box, fixtures=dict(workspace.fixtures), graspgen=graspgen)
    return build_executor(perceiver, planner, arm, config.at_simulated_speed(), **options)
