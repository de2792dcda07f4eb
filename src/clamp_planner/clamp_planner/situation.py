"""One request in PDDL terms: what is true, what is wanted, and which rules are in force."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from clamp_core.errors import InputError
from clamp_core.interrupt import checkpoint
from clamp_core.plan import PlanRequest, PlanResult, SkillCall, Source, Step
from clamp_planner.binding.from_scene import BoundScene
from clamp_planner.binding.restore import facts_to_restore
from clamp_planner.binding.unobserved import require_sources_for_plan, require_sources_for_proof
from clamp_planner.decode.prompt import plan_prompt
from clamp_planner.goal.goal import Goal
from clamp_planner.models.protocol import Prompt
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.model import TRUE, And, Domain, Formula, Rule, conjuncts
from clamp_planner.pddl.problem import read_goal, read_problem, write_problem
from clamp_planner.pddl.rules import read_rules
from clamp_planner.task.bans import Bans, read_bans

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding


class Situation:
    """The problem has no goal yet if the request leaves that to an instruction."""

    def __init__(self, domain: Domain, binding: Binding | None, request: PlanRequest) -> None:
        self.request = request
        self._domain = domain
        self._binding = binding
        self._bound: BoundScene | None = None
        if request.scene is not None:
            if binding is None:
                raise InputError(f"The domain '{domain.name}' needs a binding file to plan from a scene.")
            tracked = request.earlier.after(request.history)
            self._bound = BoundScene(domain, binding, request.scene, request.problem, tracked)
            self.problem = self._bound.problem
        elif request.problem is not None:
            self.problem = read_problem(request.problem, domain)
        else:
            raise InputError("There is nothing to plan in. Give a problem or a scene.")
        self._restored: tuple[Formula, ...] = ()
        self.stopover: Formula | None = None
        objects = self.problem.objects
        if request.goal:
            self.problem = replace(
                self.problem, goal=read_goal(Source(request.goal, "goal"), domain, objects)
            )
        self._add(read_rules(request.rules, domain, objects) if request.rules else ())

    def adopt(self, goal: Goal) -> None:
        self.problem = replace(self.problem, goal=And(goal.parts))
        self._add(goal.rules)
        vars(self).pop("understood", None)

    def pass_through_goal(self) -> None:
        """The plan is to reach the goal, and go on to an end that the rules allow."""
        self.stopover = self.problem.goal or TRUE
        self.problem = replace(self.problem, goal=TRUE)
        self._add([Rule("sometime", (self.stopover,), from_now=True)])
        vars(self).pop("understood", None)

    def restore(self) -> None:
        """Adds to the problem's goal. One that is given in PDDL alone is solved as it is written."""
        request, problem = self.request, self.problem
        if self._binding and (request.scene or request.instruction):
            self._restored = facts_to_restore(self._domain, problem, request.history, self._binding)
        if self._restored:
            self.problem = replace(problem, goal=And((*conjuncts(problem.goal or TRUE), *self._restored)))
            vars(self).pop("understood", None)

    def where_to_look(self, rules: Sequence[Rule], places: Collection[str]) -> PlanResult:
        """For a refusal: what could be opened, and the rules that hold meanwhile."""
        if not (openings := self._bound.openings(places) if self._bound else ()):
            return self.understood
        self._add(rules)
        vars(self).pop("understood", None)
        return replace(self.understood, look_inside=openings)

    @property
    def prompt(self) -> Prompt:
        request = self.request
        image = request.scene.image if request.scene and request.scene.image is not None else request.image
        return plan_prompt(self._domain, self.problem, request.instruction, image)

    @cached_property
    def understood(self) -> PlanResult:
        """What any answer says of the request."""
        bound = self._bound
        parts = [part for part in conjuncts(self.problem.goal or TRUE) if part not in self._restored]
        if self.stopover is not None:
            parts = list(conjuncts(self.stopover))
        return PlanResult(
            "refused",
            "",
            goal=tuple(map(str, parts)),
            rules=tuple(
                str(rule) for rule in (*self._domain.rules, *self.problem.rules) if not rule.from_now
            ),
            assumed=tuple(str(part) for part in parts if bound and not bound.is_observable(part)),
            untyped=bound.untyped if bound else (),
            problem=write_problem(self.problem, self._domain) if self.problem.goal is not None else "",
        )

    @property
    def bans(self) -> Bans:
        skills = self._binding.skills if self._binding else {}
        unskilled = self._domain.actions.keys() - skills.keys() if self.request.skills_only else ()
        return Bans(read_bans(self.request.banned, self._domain, self.problem), unskilled)

    def require_sources(self, steps: Sequence[Step] = ()) -> None:
        if self._bound:
            require_sources_for_plan(self._domain, self.problem, steps, self._bound.sourced)

    def require_sources_for_proof(self) -> None:
        if self._bound:
            require_sources_for_proof(self._domain, self.problem, self._bound.sourced)

    def described(self, steps: Sequence[Step], states: Sequence[Facts]) -> tuple[Step, ...]:
        """With what executing and replanning need. `states` surround the steps."""
        text, bound, described = cache(str), self._bound, []
        for step, before, after in zip(steps, states, states[1:], strict=False):
            checkpoint()
            step = replace(step, skill=self._skill_call(step), before=tuple(sorted(map(text, before))))
            if bound:
                ended = bound.tracked(before - after)
                step = replace(
                    step, expected=bound.expected(after), tracked=bound.tracked(after), ended=ended
                )
            described.append(step)
        return tuple(described)

    def _skill_call(self, step: Step) -> SkillCall | None:
        if not (self._binding and (call := self._binding.skill_call(step.action))):
            return None
        names = (parameter.name for parameter in self._domain.actions[step.action].parameters)
        values = dict(zip(names, step.arguments, strict=True))
        return SkillCall(call.name, tuple(values.get(term, term) for term in call.arguments))

    def _add(self, rules: Sequence[Rule]) -> None:
        """A replan hands back the rules of the last answer, so some may be here already."""
        merged = dict.fromkeys(r for r in (*self.problem.rules, *rules) if r not in self._domain.rules)
        self.problem = replace(self.problem, rules=tuple(merged))
