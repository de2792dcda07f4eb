"""From a request to a plan that is valid by construction, or to the reason why there is none."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from clamp_core.errors import InputError, RefusalError
from clamp_core.model_cache import seconds_loading
from clamp_core.plan import PlanRequest, PlanResult, PlanStats, SkillCall, Source, Step
from clamp_planner.decode.decoder import Decoded, Decoder, Sampling, choose_by_guide
from clamp_planner.decode.prompt import plan_prompt
from clamp_planner.goal.formula import Goal
from clamp_planner.goal.reader import GoalReader
from clamp_planner.guide.count import CountGuide
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import And, Domain, Formula, Problem, conjuncts, literals
from clamp_planner.pddl.problem import read_goal, read_problem, write_problem
from clamp_planner.pddl.strata import depends_on
from clamp_planner.search.admission import Admission, Budget
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.search.witness import NoWitness, first_witness
from clamp_planner.task.bans import read_bans, without
from clamp_planner.task.binding import Binding
from clamp_planner.task.from_scene import BoundScene
from clamp_planner.task.grounding import ground
from clamp_planner.task.unobserved import require_sources_for_plan, require_sources_for_proof
from clamp_planner.validate import Facts, World, validate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    guide: Literal["count", "none"] = "count"
    horizon: int | None = None
    """The most steps allowed. By default, those of a short plan plus `slack`."""
    slack: int = 1
    sampling: Sampling = field(default_factory=Sampling)


class ConstrainedPlanner:
    """Keeps nothing between requests but caches."""

    def __init__(
        self,
        domain: Domain,
        binding: Binding | None,
        reader: GoalReader,
        model: LanguageModel | None,
        decoding: Decoding,
    ) -> None:
        self._domain = domain
        self._binding = binding
        self._reader = reader
        self._model = model
        self._decoding = decoding

    def parse(self, instruction: str) -> tuple[str, ...]:
        labels = self._binding.labels if self._binding else []
        return tuple(dict.fromkeys([*self._reader.phrases(instruction), *labels]))

    def plan(self, request: PlanRequest) -> PlanResult:
        start = time.perf_counter() - seconds_loading()
        bound, problem = self._problem(request)
        understood = PlanResult("refused", "", untyped=bound.untyped if bound else ())
        try:
            goal = self._goal(request, problem, bound)
            problem = replace(problem, goal=And(goal.parts))
            understood = replace(
                understood,
                goal=tuple(map(str, goal.parts)),
                order=tuple(map(str, goal.order)),
                assumed=tuple(
                    str(part) for part in goal.parts if bound and not self._is_observable(part, bound)
                ),
                problem=write_problem(problem, self._domain),
            )
            result = self._solve(request, problem, goal, bound, understood)
        except RefusalError as refusal:
            unused = f" Seen, but given no type by the binding: {', '.join(understood.untyped)}."
            result = replace(understood, message=f"{refusal}{unused if understood.untyped else ''}")
        return replace(
            result, stats=replace(result.stats, seconds=time.perf_counter() - seconds_loading() - start)
        )

    def check(self, request: PlanRequest, steps: Sequence[Step]) -> PlanResult:
        bound, problem = self._problem(request)
        goal = self._goal(request, problem, bound) if request.goal or problem.goal else Goal(())
        plain = [Step(step.action.lower(), tuple(name.lower() for name in step.arguments)) for step in steps]
        verdict = validate(
            self._domain, replace(problem, goal=And(goal.parts) if goal.parts else None), plain
        )
        result = PlanResult(
            "invalid", verdict.message, tuple(map(str, goal.parts)), failed_step=verdict.failed_step
        )
        if not verdict.valid:
            return result
        try:
            if bound:
                require_sources_for_plan(self._domain, And(goal.parts), plain, bound.sourced)
        except RefusalError as refusal:
            return replace(result, status="refused", message=str(refusal))
        described = (
            self._described(step, state, bound) for step, state in zip(plain, verdict.states, strict=True)
        )
        return replace(result, status="ok", steps=tuple(described))

    def _problem(self, request: PlanRequest) -> tuple[BoundScene | None, Problem]:
        if request.scene is None:
            if request.problem is None:
                raise InputError("There is nothing to plan in. Give a problem or a scene.")
            return None, read_problem(request.problem, self._domain)
        if self._binding is None:
            raise InputError(f"The domain '{self._domain.name}' needs a binding file to plan from a scene.")
        bound = BoundScene(self._domain, self._binding, request.scene, request.problem, request.tracked)
        return bound, bound.problem

    def _goal(self, request: PlanRequest, problem: Problem, bound: BoundScene | None) -> Goal:
        if request.goal:
            formula, *order = (
                read_goal(Source(text, "goal"), self._domain, problem.objects)
                for text in (request.goal, *request.order)
            )
            return Goal(tuple(conjuncts(formula)), tuple(And(tuple(conjuncts(stage))) for stage in order))
        if problem.goal is not None:
            if request.instruction:
                log.warning("The goal is the problem's :goal. Remove that to have the instruction read.")
            return Goal(tuple(conjuncts(problem.goal)))
        if not request.instruction.strip():
            raise InputError(
                "There is no goal. Give an instruction, a goal formula, or a problem with a :goal."
            )
        table = self._binding.table if bound and self._binding else ""
        return self._reader.read(request.instruction, problem, request.scene, table)

    def _solve(
        self, request: PlanRequest, problem: Problem, goal: Goal, bound: BoundScene | None, result: PlanResult
    ) -> PlanResult:
        domain, formula = self._domain, And(goal.parts)
        if bound:
            require_sources_for_plan(domain, formula, (), bound.sourced)
        outcome = self._decode(request, problem, goal.order)
        if isinstance(outcome, NoWitness):
            if bound:
                require_sources_for_proof(domain, formula, bound.sourced)
            lead = "There is no plan" if outcome.status == "no_plan" else "No plan was found"
            limits = " with the actions that have a skill" * request.skills_only + " in that order" * bool(
                goal.order
            )
            limits += " without the banned actions" * bool(request.banned)
            return replace(result, status=outcome.status, message=f"{lead}{limits}: {outcome.reason}.")
        steps = [operator.step for operator in outcome.plan]
        verdict = validate(domain, problem, steps)
        if not verdict.valid:
            return replace(
                result, status="invalid", message=f"The validator rejected the plan. {verdict.message}"
            )
        if bound:
            require_sources_for_plan(domain, formula, steps, bound.sourced)
        self._require_visited(goal.on_the_way, problem, verdict.states)
        return replace(
            result,
            status="ok",
            message=f"Found a plan of {len(steps)} step{'s' * (len(steps) != 1)}."
            if steps
            else "The goal already holds.",
            steps=tuple(
                self._described(step, state, bound) for step, state in zip(steps, verdict.states, strict=True)
            ),
            stats=PlanStats(model_passes=outcome.model_passes, tokens=outcome.tokens, exact=outcome.exact),
        )

    def _decode(
        self, request: PlanRequest, problem: Problem, order: Sequence[Formula]
    ) -> Decoded | NoWitness:
        domain, decoding = self._domain, self._decoding
        if request.skills_only:
            skills = self._binding.skills if self._binding else {}
            domain = replace(
                domain, actions={name: a for name, a in domain.actions.items() if name in skills}
            )
        task = without(ground(domain, problem, order), read_bans(request.banned, self._domain, problem))
        if task.goal.holds(task.init):
            return Decoded((), exact=True)
        log.info("Planning")
        relaxation = Relaxation(task)
        witness = first_witness(task, relaxation, decoding.horizon)
        if isinstance(witness, NoWitness):
            return witness
        budget = Budget.around(task, witness, decoding.slack, decoding.horizon)
        position = Admission(task, relaxation, witness, budget, StateGraph.build(task, budget.steps))
        guide = CountGuide(task) if decoding.guide == "count" else None
        if self._model is None:
            return choose_by_guide(position, guide, decoding.sampling)
        prompt = plan_prompt(
            domain, problem, request.instruction, request.scene.image if request.scene else None
        )
        decoded = Decoder(self._model, prompt, position, guide, decoding.sampling).decode()
        log.info(
            "Decoded %d tokens: the model chose %d, and the rest were forced",
            decoded.tokens,
            decoded.model_passes,
        )
        return decoded

    def _require_visited(
        self, formulas: Sequence[Formula], problem: Problem, states: Sequence[Facts]
    ) -> None:
        world = World(self._domain, problem)
        for formula in formulas:
            if not any(
                world.holds(formula, state, {}) for state in (world.with_derived(problem.init), *states)
            ):
                raise RefusalError(
                    f"The instruction asks for {formula} and then undoes it. Say how things should end up."
                )

    def _is_observable(self, formula: Formula, bound: BoundScene) -> bool:
        reaches = depends_on(self._domain.axioms)
        used = {
            name for atom, _ in literals(formula) for name in reaches.get(atom.predicate, {atom.predicate})
        }
        return all(
            bound.is_perceived(name) for name in used & self._domain.predicates.keys() - self._domain.derived
        )

    def _described(self, step: Step, state: Facts, bound: BoundScene | None) -> Step:
        if self._binding and (call := self._binding.skill_call(step.action)):
            values = {
                p.name: name
                for p, name in zip(self._domain.actions[step.action].parameters, step.arguments, strict=True)
            }
            step = replace(
                step, skill=SkillCall(call.name, tuple(values.get(term, term) for term in call.arguments))
            )
        return replace(step, expected=bound.expected(state), tracked=bound.tracked(state)) if bound else step
