"""From a request to a plan that is valid by construction, or to the reason why there is none."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from clamp_core.errors import DeadlineError, InputError, RefusalError
from clamp_core.interrupt import time_limit, working_time
from clamp_core.plan import PlanRequest, PlanResult, PlanStats, Step
from clamp_planner.decode.decoder import Decoded, Decoder, Sampling, choose_by_guide
from clamp_planner.decode.prompt import plan_prompt
from clamp_planner.explain.no_plan import reason_for
from clamp_planner.goal.reader import GoalReader
from clamp_planner.guide.count import CountGuide
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain
from clamp_planner.search.admission import Admission, Budget
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.question import Question
from clamp_planner.search.space import Space
from clamp_planner.search.witness import NoWitness, first_witness, within_horizon
from clamp_planner.situation import Situation
from clamp_planner.task.binding import Binding
from clamp_planner.task.operators import Plan
from clamp_planner.validate import validate

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    guide: Literal["count", "none"] = "count"
    horizon: int | None = None
    """The most steps allowed. By default, those of a short plan plus `slack`."""
    slack: int = 1
    sampling: Sampling = field(default_factory=Sampling)
    timeout: float = 120.0
    """Seconds for one request, without the loading of models."""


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
        start, result = working_time(), PlanResult("refused", "")
        try:
            with time_limit(self._decoding.timeout):
                situation = Situation(self._domain, self._binding, request)
                result = situation.understood
                if situation.problem.goal is None:
                    self._read_instruction(situation)
                elif request.instruction and not request.goal:
                    log.warning("The goal is the problem's :goal. Remove that to have the instruction read.")
                result = situation.understood
                result = self._solve(situation, result)
        except RefusalError as refusal:
            unused = f" Seen, but given no type by the binding: {', '.join(result.untyped)}."
            result = replace(result, message=f"{refusal}{unused if result.untyped else ''}")
        except DeadlineError as error:
            result = replace(result, status="timeout", message=str(error))
        return replace(result, stats=replace(result.stats, seconds=working_time() - start))

    def check(self, request: PlanRequest, steps: Sequence[Step]) -> PlanResult:
        situation = Situation(self._domain, self._binding, request)
        plain = [Step(step.action.lower(), tuple(name.lower() for name in step.arguments)) for step in steps]
        try:
            return self._validated(situation, plain, situation.understood)
        except RefusalError as refusal:
            return replace(situation.understood, message=str(refusal))

    def _read_instruction(self, situation: Situation) -> None:
        request = situation.request
        if not request.instruction.strip():
            raise InputError(
                "There is no goal. Give an instruction, a goal formula, or a problem with a :goal."
            )
        table = self._binding.table if request.scene and self._binding else ""
        situation.adopt(self._reader.read(request.instruction, situation.problem, request.scene, table))

    def _solve(self, situation: Situation, result: PlanResult) -> PlanResult:
        situation.require_sources()
        question = Question(self._domain, situation.problem, situation.request.history, situation.bans)
        space = question.whole
        if space.task.goal.holds(space.task.init):
            return replace(self._validated(situation, (), result), message="The goal already holds.")
        log.info("Planning")
        witness = first_witness(space)
        if isinstance(witness, NoWitness):
            return self._no_plan(situation, question, witness, result)
        if (horizon := self._decoding.horizon) is not None and len(witness) > horizon:
            shorter: Plan | NoWitness = NoWitness(None)
            with suppress(DeadlineError):
                shorter = within_horizon(space, horizon)
            if isinstance(shorter, NoWitness):
                return _too_short(result, horizon, len(witness), bool(shorter.proof))
            witness = shorter
        decoded = self._decode(situation, space, witness)
        result = self._validated(situation, [operator.step for operator in decoded.plan], result)
        if result.status != "ok":
            return replace(result, message=f"The validator rejected the plan. {result.message}")
        return replace(
            result,
            message=f"Found a plan of {len(decoded.plan)} step{'s' * (len(decoded.plan) != 1)}.",
            stats=PlanStats(model_passes=decoded.model_passes, tokens=decoded.tokens, exact=decoded.exact),
        )

    def _no_plan(
        self, situation: Situation, question: Question, refutation: NoWitness, result: PlanResult
    ) -> PlanResult:
        if refutation.proof is None:
            message = "The search gave up with neither a plan nor a proof that there is none. Split the task."
            return replace(result, status="timeout", message=message)
        situation.require_sources_for_proof()
        reason, bans = reason_for(question, refutation), question.bans
        limits = " with the actions that have a skill" * bool(bans.unskilled)
        limits += " without the banned actions" * bool(bans.named)
        message = f"There is no plan{limits}: {reason.text}."
        return replace(
            result, status="no_plan", message=message, unreachable=reason.goals, blocking_rules=reason.rules
        )

    def _decode(self, situation: Situation, space: Space, witness: Plan) -> Decoded:
        decoding, request = self._decoding, situation.request
        # With no model and no noise, the guide takes the shortest completion that it knows of.
        unopposed = self._model is None and not decoding.sampling.temperature
        if unopposed and space.is_proved_best(witness):
            return Decoded(witness, exact=True)
        budget = Budget.around(space.task, witness, decoding.slack, decoding.horizon)
        graph = StateGraph.build(space, budget.steps)
        if unopposed and graph is None:
            return Decoded(witness, exact=True)
        position = Admission(space, witness, budget, graph)
        guide = CountGuide(space.task) if decoding.guide == "count" else None
        if self._model is None:
            return choose_by_guide(position, guide, decoding.sampling)
        image = request.scene.image if request.scene else None
        prompt = plan_prompt(self._domain, situation.problem, request.instruction, image)
        decoded = Decoder(self._model, prompt, position, guide, decoding.sampling).decode()
        log.info("Decoded %d tokens in %d passes of the model", decoded.tokens, decoded.model_passes)
        return decoded

    def _validated(self, situation: Situation, steps: Sequence[Step], result: PlanResult) -> PlanResult:
        verdict = validate(self._domain, situation.problem, steps, situation.request.history)
        result = replace(result, status="invalid", message=verdict.message, failed_step=verdict.failed_step)
        if not verdict.valid:
            return result
        situation.require_sources(steps)
        return replace(result, status="ok", steps=situation.described(steps, verdict.states))


def _too_short(result: PlanResult, horizon: int, enough: int, proved: bool) -> PlanResult:
    lead = "There is no plan" if proved else "No plan was found"
    message = f"{lead} within a horizon of {horizon}. A horizon of {enough} would do."
    return replace(result, status="no_plan" if proved else "timeout", message=message)
