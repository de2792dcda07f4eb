"""From a request to a plan that is valid by construction, or to the reason why there is none."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from clamp_core.errors import DeadlineError, InputError, RefusalError
from clamp_core.interrupt import time_limit, working_time
from clamp_core.plan import PlanRequest, PlanResult, PlanStats, Step
from clamp_planner.decode.session import Session
from clamp_planner.decode.settings import Decoding
from clamp_planner.explain.no_plan import reason_for
from clamp_planner.goal.reader import GoalReader, MaybeHiddenError
from clamp_planner.lookahead.alphabet import mention_order
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.search.question import Question
from clamp_planner.search.witness import NoWitness, first_witness, within_horizon
from clamp_planner.situation import Situation
from clamp_planner.task.operators import Plan
from clamp_planner.validate import validate

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding

__all__ = ["ConstrainedPlanner", "Decoding"]

log = logging.getLogger(__name__)

Product = TypeVar("Product")


@dataclass(frozen=True)
class ConstrainedPlanner:
    """Keeps nothing between requests but caches."""

    domain: Domain
    binding: Binding | None
    reader: GoalReader
    model: LanguageModel | None
    decoding: Decoding

    def with_decoding(self, **changes: Any) -> ConstrainedPlanner:
        return replace(self, decoding=replace(self.decoding, **changes))

    def parse(self, instruction: str) -> tuple[str, ...]:
        """The phrases to look for. Raises `RefusalError` if no scene could make the instruction readable."""
        phrases = self.reader.phrases(instruction) if instruction.strip() else []
        labels = self.binding.labels if self.binding else []
        return tuple(dict.fromkeys([*phrases, *labels]))

    def plan(self, request: PlanRequest) -> PlanResult:
        self.require_guide_fits()
        log.info("Planning")
        start = working_time()
        result = self._answered(request, self._planned, warn=True)
        return replace(result, stats=replace(result.stats, seconds=working_time() - start))

    def check(self, request: PlanRequest, steps: Sequence[Step]) -> PlanResult:
        situation = Situation(self.domain, self.binding, request)
        plain = [Step(step.action.lower(), tuple(name.lower() for name in step.arguments)) for step in steps]
        try:
            return self._validated(situation, plain)
        except RefusalError as refusal:
            return replace(situation.understood, message=str(refusal))

    def sample(
        self, request: PlanRequest, count: int, seed: int = 0, hidden_state: bool = False
    ) -> Samples | PlanResult:
        """Valid plans drawn from the model, for a guide to learn from; or else why there are none."""
        patient = self.with_decoding(timeout=count * self.decoding.timeout)
        return patient._answered(request, lambda _, session: session.sample(count, seed, hidden_state))

    def as_samples(
        self, request: PlanRequest, plans: Sequence[Sequence[Step]], hidden_state: bool = False
    ) -> Samples:
        """Plans from elsewhere, in the same form."""
        situation = Situation(self.domain, self.binding, request)
        if request.instruction:
            self._settle_goal(situation)
        state = self.model.answer(situation.prompt).hidden_state() if self.model and hidden_state else None
        return Samples(mention_order(situation.problem), plans, state)

    def require_guide_fits(self) -> None:
        if isinstance(guide := self.decoding.guide, TrainedGuide):
            guide.require_domain(self.domain)
            guide.require_tokenizer(self.model)
        if self.decoding.adapt_samples and not (isinstance(guide, TrainedGuide) and self.model):
            raise InputError(
                "Adapting needs a trained guide and a model to sample. Give --guide FILE and --model."
            )

    def _answered(
        self, request: PlanRequest, finish: Callable[[Situation, Session], Product], warn: bool = False
    ) -> Product | PlanResult:
        """`finish` is called if the request has a plan of at least one step."""
        result = PlanResult("refused", "")
        try:
            with time_limit(self.decoding.timeout):
                situation = Situation(self.domain, self.binding, request)
                result = situation.understood
                if warn and request.instruction and not request.goal and situation.problem.goal is not None:
                    log.warning("The goal is the problem's :goal. Remove that to have the instruction read.")
                self._settle_goal(situation)
                if request.stop_at_goal:
                    situation.pass_through_goal()
                situation.restore()
                result = situation.understood
                session = self._solved(situation)
                return session if isinstance(session, PlanResult) else finish(situation, session)
        except RefusalError as refusal:
            if isinstance(refusal, MaybeHiddenError):
                result = situation.where_to_look(refusal.rules, refusal.places)
            unused = f" Seen, but given no type by the binding: {', '.join(result.untyped)}."
            return replace(result, message=f"{refusal}{unused if result.untyped else ''}")
        except DeadlineError as error:
            return replace(result, status="timeout", message=str(error))

    def _settle_goal(self, situation: Situation) -> None:
        request = situation.request
        if situation.problem.goal is not None:
            return
        if not request.instruction.strip():
            name = request.problem.name if request.problem else "the request"
            raise InputError(f"There is no goal in {name}. Give an instruction, a goal formula, or a :goal.")
        table = self.binding.table if request.scene and self.binding else ""
        situation.adopt(
            self.reader.read(request.instruction, situation.problem, request.scene, table, request.history)
        )

    def _solved(self, situation: Situation) -> Session | PlanResult:
        situation.require_sources()
        question = Question(self.domain, situation.problem, situation.request.history, situation.bans)
        space = question.whole
        if space.task.goal.holds(space.task.init):
            result = self._validated(situation, ())
            return replace(result, message="The goal already holds.") if result.status == "ok" else result
        witness = first_witness(space)
        if isinstance(witness, NoWitness):
            return _no_plan(situation, question, witness)
        if (horizon := self.decoding.horizon) is not None and len(witness) > horizon:
            shorter: Plan | NoWitness = NoWitness(None)
            with suppress(DeadlineError):
                shorter = within_horizon(space, horizon)
            if isinstance(shorter, NoWitness):
                return _too_short(situation.understood, horizon, len(witness), bool(shorter.proof))
            witness = shorter
        return Session(question, witness, self.model, situation.prompt, self.decoding)

    def _planned(self, situation: Situation, session: Session) -> PlanResult:
        decoded, choices = session.decode()
        if decoded.tokens:
            log.info("Decoded %d tokens in %d passes of the model", decoded.tokens, decoded.model_passes)
        result = self._validated(situation, [operator.step for operator in decoded.plan])
        if result.status != "ok":
            return replace(result, message=f"The validator rejected the plan. {result.message}")
        return replace(
            result,
            message=f"Found a plan of {len(result.steps)} step{'s' * (len(result.steps) != 1)}.",
            choices=choices,
            stats=PlanStats(model_passes=decoded.model_passes, tokens=decoded.tokens, exact=decoded.exact),
        )

    def _validated(self, situation: Situation, steps: Sequence[Step]) -> PlanResult:
        verdict = validate(self.domain, situation.problem, steps, situation.request.history)
        result = replace(situation.understood, message=verdict.message, failed_step=verdict.failed_step)
        if not verdict.valid:
            return replace(result, status="invalid")
        situation.require_sources(steps)
        if (stopover := situation.stopover) is not None:
            world = Semantics(self.domain, situation.problem)
            steps = steps[
                : next(n for n, state in enumerate(verdict.states) if world.holds(stopover, state, {}))
            ]
        return replace(result, status="ok", steps=situation.described(steps, verdict.states))


def _no_plan(situation: Situation, question: Question, refutation: NoWitness) -> PlanResult:
    if refutation.proof is None:
        message = "The search gave up with neither a plan nor a proof that there is none. Split the task."
        return replace(situation.understood, status="timeout", message=message)
    situation.require_sources_for_proof()
    reason, bans = reason_for(question, refutation), question.bans
    limits = " with the actions that have a skill" * bool(bans.unskilled)
    limits += " without the banned actions" * bool(bans.named)
    return replace(
        situation.understood,
        status="no_plan",
        message=f"There is no plan{limits}: {reason.text}.",
        unreachable=reason.goals,
        blocking_rules=reason.rules,
    )


def _too_short(result: PlanResult, horizon: int, enough: int, proved: bool) -> PlanResult:
    lead = "There is no plan" if proved else "No plan was found"
    message = f"{lead} within a horizon of {horizon}. A horizon of {enough} would do."
    return replace(result, status="no_plan" if proved else "timeout", message=message)
