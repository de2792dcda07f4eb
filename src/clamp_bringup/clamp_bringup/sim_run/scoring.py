"""Ties what perception saw to the simulator's truth, to score a run. The executor learns nothing from it."""

import math
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image

from clamp_core.files import read_source
from clamp_core.plan import Source
from clamp_core.scene import FIXTURE_STATES, TABLE, Entity, Relation, Scene
from clamp_planner.binding.from_scene import BoundScene
from clamp_planner.binding.schema import read_binding
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_goal
from clamp_planner.pddl.semantics import Semantics
from clamp_sim.tasks import SimTask
from clamp_sim.truth import true_center
from clamp_sim.world import World
from perception_bridge.perceiver import CameraPerceiver

_SAME_PLACE = 0.05


class TruthMatcher:
    """Passes scenes through unchanged, noting which simulated body each entity is."""

    def __init__(self, perceiver: CameraPerceiver, world: World) -> None:
        self._perceiver = perceiver
        self._world = world
        self._entities: dict[str, Entity] = {}
        self.names = {name: name for name in (TABLE, "", *world.fittings)}
        """The entity of each body that has been seen."""
        self.last = Scene((), ())
        self.overlay: Image.Image | None = None
        """Of the first look."""

    def perceive(self, phrases: Sequence[str] = ()) -> Scene:
        self.last = scene = self._perceiver.perceive(phrases)
        self.overlay = self.overlay or self._perceiver.overlay()
        pairs = sorted(
            (math.dist(entity.position, true_center(self._world, body)), body, entity.name)
            for entity in scene.entities
            for body in self._world.things
        )
        for distance, body, name in pairs:
            if distance < _SAME_PLACE and body not in self.names and name not in self.names.values():
                self.names[body] = name
        self._entities |= {entity.name: entity for entity in scene.entities}
        return scene

    def as_seen(self, relation: Relation) -> Relation | None:
        """None if it is about a body that has not been seen."""
        if not {relation.subject, relation.target} <= self.names.keys():
            return None
        return Relation(relation.kind, self.names[relation.subject], self.names[relation.target])

    def formal(self, task: SimTask) -> tuple[list[str], list[str]] | None:
        """The task's goal and rules over entities; None if some of them have not been seen."""
        if None in map(self.as_seen, task.goal) or not set(task.forbidden) <= self.names.keys():
            return None
        facts = {
            r: f"({s.kind} {s.subject} {s.target}".strip() + ")" for r in task.goal if (s := self.as_seen(r))
        }
        rules = [
            f"(sometime-before {facts[later]} {facts[earlier]})" for earlier, later in pairwise(task.order)
        ]
        rules += [f"(always (not (touches {self.names[body]})))" for body in task.forbidden]
        # That it is closed again is the domain's business, as it is with an instruction.
        return [text for relation, text in facts.items() if relation.target], rules

    def holds(self, goal: Sequence[str], truth: set[Relation]) -> bool:
        if not goal:
            return False
        relations = list(filter(None, map(self.as_seen, truth)))
        states = [r for r in relations if r.kind in FIXTURE_STATES]
        scene = Scene(
            tuple(self._entities.values()), tuple(set(relations) - set(states)), states=tuple(states)
        )
        domain = read_domain(read_source(BUNDLED_DOMAIN))
        binding = read_binding(read_source(BUNDLED_DOMAIN.with_suffix(".yaml")), domain)
        problem = BoundScene(domain, binding, scene).problem
        formula = read_goal(Source(" ".join(goal), "goal"), domain, problem.objects)
        return Semantics(domain, problem).holds(formula, problem.init, {})
