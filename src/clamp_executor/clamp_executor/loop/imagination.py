"""The table as each step of a plan would leave it. The real skills run on it, with an imagined arm."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from clamp_core.arrays import Vector3, vector3
from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.errors import RefusalError
from clamp_core.plan import Step
from clamp_core.scene import FIXTURE_STATES, Relation, Scene
from clamp_executor.belief import Belief
from clamp_executor.failures import Fall
from clamp_executor.manipulation.articulation import as_left
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.records.writing import Record
from clamp_executor.skills import Skill, skill_call
from clamp_executor.skills.outlook import bound_for, held_after


class _CannotLookError(RefusalError):
    """What a look would show is not known."""


class _NoCamera:
    def perceive(self, phrases: Sequence[str] = (), robot: Sequence[Convex] = ()) -> Scene:
        raise _CannotLookError

    def peek(self) -> DepthView | None:
        return None


class Imagination:
    """It starts from copies of the belief, the mover and the hand, and changes nothing of theirs.

    A step is taken on trust if its skill cannot be rehearsed, or if it needs what no look has shown yet.
    """

    def __init__(self, belief: Belief, mover: Mover, hand: Hand, skills: Mapping[str, Skill]) -> None:
        self._skills = skills
        self._copy_from(belief, mover, hand)
        self.falls: list[Fall] = []
        """The long ones so far."""
        self.moved: list[str] = []
        """The things that have been picked up so far, in order."""
        scene = belief.scene
        self._unplaced: set[str] = set()
        """Those that a step on trust has moved."""
        self._shaded_fixtures = {e.name for e in scene.entities if e.kind == "fixture"} & belief.stale
        """The arm hides how far open they are."""
        covered = {relation.target for relation in scene.relations if relation.kind == "on"}
        self._covered = {
            e.name for e in scene.entities if e.name in covered and e.kind in ("object", "container")
        }
        """Those whose top or inside the look did not show."""

    @property
    def scene(self) -> Scene:
        return self._belief.scene

    def path(self) -> tuple[Vector3, ...]:
        """Of the tool, through the steps that have been rehearsed."""
        return tuple(map(vector3, self._mover.arm.imagined_path()))

    def branch(self, without: Collection[str] = ()) -> "Imagination":
        """A copy that goes its own way from here, with those things and their contents gone."""
        other = copy(self)
        other._copy_from(self._belief, self._mover, self._hand)
        other.falls = list(self.falls)
        other.moved = list(self.moved)
        other._unplaced = set(self._unplaced)
        if without:
            other._belief.scene = self.scene.without(self.scene.with_contents(without))
        return other

    def check(self, step: Step) -> None:
        """Runs the check of the step's skill on the table as it is now, unless that hides what it needs."""
        skill, arguments = skill_call(step, self._skills)
        if skill.check and not self._needs_unseen_top(step):
            skill.check(Queries(self._belief, self._mover), *arguments)

    def do_first(self, steps: Sequence[Step]) -> None:
        """Raises `ExecutionError` if the first of the steps cannot be done."""
        step = steps[0]
        skill, arguments = skill_call(step, self._skills)
        held = self.scene.held
        is_known = self._unplaced.isdisjoint(arguments) and not self._needs_unseen_top(step)
        is_seen = not any(map(self._is_hidden, arguments))
        if skill.rehearse and is_known and is_seen:
            with suppress(_CannotLookError):
                skill.rehearse(self._primitives_for(steps), *arguments)
        self._take_on_trust(step)
        if (thing := held_after(step)) and thing != held:
            self.moved.append(thing)

    def _copy_from(self, belief: Belief, mover: Mover, hand: Hand) -> None:
        self._belief = belief.imagined()
        self._mover = mover.imagined(self._belief)
        self._hand = hand.imagined(self._mover, self._belief)
        self._hand.before_fall = lambda fall: self.falls.append(fall)

    def _needs_unseen_top(self, step: Step) -> bool:
        placed = (relation for relation in step.expected if relation.subject in step.arguments)
        return any(r.target in self._covered and r.target in step.arguments for r in placed)

    def _is_hidden(self, name: str) -> bool:
        entity = self.scene.entity(name)
        is_unseen = entity is not None and not entity.visible and name != self.scene.held
        return is_unseen or name in self._shaded_fixtures

    def _primitives_for(self, steps: Sequence[Step]) -> Primitives:
        observer = Observer(_NoCamera(), self._mover, self._hand, self._belief, (), Record(None))
        primitives = Primitives(self._belief, self._mover, self._hand, observer)
        bound = bound_for(steps, self.scene.held, self._skills)
        if (
            bound
            and self._unplaced.isdisjoint(bound.anchors)
            and not any(map(self._is_hidden, bound.anchors))
        ):
            is_into_unseen = bound.relation in ("in", "on") and not self._covered.isdisjoint(bound.anchors)
            primitives.bound_for = None if is_into_unseen else bound
        return primitives

    def _take_on_trust(self, step: Step) -> None:
        """Brings about whatever the action model expects, and the rehearsal has not brought about."""
        belief = self._belief
        for relation in step.expected:
            if relation in self.scene.facts or not self.scene.entity(relation.subject):
                continue
            if relation.kind in FIXTURE_STATES:
                self._set_state(relation)
                continue
            carried = self.scene.with_contents([relation.subject])
            self._unplaced |= carried
            for entity in self.scene.entities:
                if entity.name in carried:
                    belief.expect_shape(replace(entity, points=np.empty((0, 3))))
            belief.expect(relation)
        if belief.load and self.scene.held != belief.load.entity.name:
            belief.load = None

    def _set_state(self, state: Relation) -> None:
        name = state.subject
        entity = self.scene.entity(name)
        fixture = dict(self._mover.workspace.fixtures).get(name)
        if entity and fixture and state.kind != "ajar":
            self._belief.expect_shape(as_left(entity, fixture, opening=state.kind == "open"))
        else:
            self._unplaced.add(name)
        others = (old for old in self.scene.states if old.subject != name or old.kind not in FIXTURE_STATES)
        self._belief.scene = replace(self.scene, states=(*others, state))
