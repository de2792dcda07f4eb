"""From a request to a plan that is valid by construction, or to the reason why there is none."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from clamp_core.errors import DeadlineError, InputError, RefusalError
from clamp_core.interrupt import time_limit, working_time
from clamp_core.plan import Choice, PlanRequest, PlanResult, PlanStats, Step
from clamp_core.replies import unused_note
from clamp_planner import answers
from clamp_planner.binding.unobserved import require_sources_for_plan
from clamp_planner.decode.settings import Decoding
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.reader import GoalReader
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.on_request import narrowed
from clamp_planner.pddl.timed_literals import at_any_time, require_no_timed_literals
from clamp_planner.search.fewer_objects import SmallerProblem, plan_among_fewer_objects
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness, any_plan, first_witness, within_horizon
from clamp_planner.situation import Situation
from clamp_planner.task.bans import Bans, read_bans
from clamp_planner.task.operators import Plan
from clamp_planner.understand import as_far_as_named, read_instruction, read_request, understand

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding
    from clamp_planner.decode.plan_decoder import PlanDecoder
    from clamp_planner.lookahead.samples import Samples
    from clamp_planner.models.protocol import LanguageModel
    from clamp_planner.search.mask import ActionMask

log = logging.getLogger(__name__)

Made = TypeVar("Made")


@dataclass(frozen=True)
class ConstrainedPlanner:
    """Plans in one domain. It keeps nothing between requests but caches."""

    domain: Domain
    binding: Binding | None
    reader: GoalReader
    model: LanguageModel | None
    """Chooses among the valid plans. With none, the guide alone does."""
    decoding: Decoding

    def parse(self, instruction: str) -> tuple[str, ...]:
        """The phrases to look for. Raises `RefusalError` if no scene could make the instruction readable."""
        phrases = self.reader.interpreter.phrases(instruction) if instruction.strip() else []
        labels = self.binding.labels if self.binding else []
        return tuple(dict.fromkeys([*phrases, *labels]))

    def plan(self, request: PlanRequest) -> PlanResult:
        """Return a valid plan, or the reason why there is none. Raises `InputError` for malformed input."""
        self.require_guide_fits()
        log.info("Planning")
        start = working_time()
        asker = Asker(request.replies)
        result = self._plan(request, asker)
        if asker.unused:
            result = replace(result, message=f"{result.message} {unused_note(asker.unused)}")
        return replace(result, stats=replace(result.stats, seconds=working_time() - start))

    def _plan(self, request: PlanRequest, asker: Asker) -> PlanResult:
        """The five stages: understand, ground, find a witness, decode and validate."""
        # An answer that is cut short reports as much as had been understood by then.
        situation = None
        try:
            with time_limit(self.decoding.timeout):
                # Understand: read the PDDL and the scene, and then the words.
                situation = replace(read_request(self.reader, self.binding, request), asker=asker)
                _warn_if_instruction_is_unused(situation)
                situation = understand(situation, self.reader)

                if situation.problem.timed_literals:
                    return answers.confirmed(situation, _on_time(situation, self.decoding.horizon))
                if short_cut := self._among_fewer_objects(situation):
                    return answers.confirmed(situation, _found(short_cut))

                # Ground: write the actions out over the objects.
                ground = _ground_problem(situation)

                # Find a witness: any plan at all.
                witness = _find_witness(situation, ground, self.decoding.horizon)
                if isinstance(witness, PlanResult):
                    return witness
                if not witness:
                    return _already_holds(situation)

                # Decode: the model chooses among the plans that are as good.
                plan, stats, choices = self._decode(situation, ground, witness)

                # Validate, with code that shares nothing with the search.
                result = answers.validated(situation, [operator.step for operator in plan])
        except (RefusalError, DeadlineError) as error:
            return answers.cut_short(situation, error)
        return answers.confirmed(situation, _found(replace(result, choices=choices, stats=stats)))

    @property
    def _witness_will_do(self) -> bool:
        """With no model and no noise, an untrained guide would take the shortest plan that it knows of."""
        decoding = self.decoding
        return not (self.model or decoding.trained_guide or decoding.sampling.temperature or decoding.explain)

    def _among_fewer_objects(self, situation: Situation) -> PlanResult | None:
        """A valid plan, if most objects play no part. The model is offered every choice all the same."""
        request = situation.request
        decoding = self.decoding
        is_restricted = request.history or request.banned or request.skills_only
        # A trained guide numbers all the objects, and an open request's budget is not known yet.
        model_will_do = self.model and not (decoding.trained_guide or situation.is_open)
        if is_restricted or decoding.horizon is not None or not (self._witness_will_do or model_will_do):
            return None
        smaller = plan_among_fewer_objects(situation.domain, situation.problem)
        if smaller is None or self._might_choose_a_spare(smaller, smaller.plan):
            return None
        plan, stats, choices = self._decode(situation, smaller.ground, smaller.plan)
        if self._might_choose_a_spare(smaller, plan):
            return None
        result = answers.validated(situation, [operator.step for operator in plan])
        if result.status != "ok":
            return None
        return replace(result, choices=choices, stats=stats) if self.model else result

    def _might_choose_a_spare(self, smaller: SmallerProblem, plan: Plan) -> bool:
        """If so, the model must have all of them to choose from."""
        if self.model is None:
            return False
        from clamp_planner.decode.spares import offers_a_spare

        return offers_a_spare(smaller, plan, self.decoding.slack)

    def _decode(
        self, situation: Situation, ground: GroundProblem, witness: Plan
    ) -> tuple[Plan, PlanStats, tuple[Choice, ...]]:
        if self._witness_will_do:
            return witness, PlanStats(exact=True), ()
        decoded, choices = self._decoder(situation, ground, witness).decode()
        stats = PlanStats(model_passes=decoded.model_passes, tokens=decoded.tokens, exact=decoded.exact)
        return decoded.plan, stats, choices

    def _decoder(self, situation: Situation, ground: GroundProblem, witness: Plan) -> PlanDecoder:
        from clamp_planner.decode.plan_decoder import PlanDecoder

        return PlanDecoder(ground, witness, self.model, situation.briefing, self._decoding_for(situation))

    def check(self, request: PlanRequest, steps: Sequence[Step], at_their_times: bool = False) -> PlanResult:
        """Validate a plan from anywhere, and fill in its steps as `plan` does. The goal is optional.

        The steps are done one after another, unless they have times and are to be judged `at_their_times`.
        """
        situation = read_request(self.reader, self.binding, request)
        plain = [Step(step.action.lower(), tuple(name.lower() for name in step.arguments)) for step in steps]
        if at_their_times or situation.problem.timed_literals:
            pairs = zip(plain, steps, strict=True)
            plain = [replace(step, start=given.start, duration=given.duration) for step, given in pairs]
        try:
            return answers.validated(as_far_as_named(situation, plain), plain)
        except RefusalError as refusal:
            return answers.refused(situation, refusal)

    def sample(
        self, request: PlanRequest, count: int, seed: int = 0, hidden_state: bool = False
    ) -> Samples | PlanResult:
        """Draw valid plans from the model, for a guide to learn from; or else say why there are none."""

        def draw(situation: Situation, ground: GroundProblem, witness: Plan) -> Samples | PlanResult:
            if not witness:
                return _already_holds(situation)
            return self._decoder(situation, ground, witness).sample(count, seed, hidden_state)

        return self._with_witness(request, count * self.decoding.timeout, draw)

    def first_mask(self, request: PlanRequest) -> ActionMask | PlanResult:
        """The mask over a plan's first step, for a decoder of one's own; or else why there is no plan."""

        def mask(situation: Situation, ground: GroundProblem, witness: Plan) -> ActionMask:
            return replace(self, model=None)._decoder(situation, ground, witness).first_mask()

        return self._with_witness(request, self.decoding.timeout, mask)

    def _with_witness(
        self, request: PlanRequest, seconds: float, use: Callable[[Situation, GroundProblem, Plan], Made]
    ) -> Made | PlanResult:
        """The first three stages, and then `use` in place of the others."""
        situation = None
        try:
            with time_limit(seconds):
                situation = understand(read_request(self.reader, self.binding, request), self.reader)
                require_no_timed_literals(situation.problem, "where a model writes the plan")
                ground = _ground_problem(situation)
                witness = _find_witness(situation, ground, self.decoding.horizon)
                return witness if isinstance(witness, PlanResult) else use(situation, ground, witness)
        except (RefusalError, DeadlineError) as error:
            return answers.cut_short(situation, error)

    def as_samples(
        self, request: PlanRequest, plans: Sequence[Sequence[Step]], hidden_state: bool = False
    ) -> Samples:
        """Put plans from elsewhere in the form that `sample` gives."""
        from clamp_planner.lookahead.alphabet import mention_order
        from clamp_planner.lookahead.samples import Samples

        situation = read_request(self.reader, self.binding, request)
        if request.instruction:
            situation = read_instruction(situation, self.reader)
        state = self.model.answer(situation.prompt).hidden_state() if self.model and hidden_state else None
        return Samples(mention_order(situation.problem), plans, state)

    def with_decoding(self, **changes: Any) -> ConstrainedPlanner:
        """A copy in which those fields of `Decoding` differ. It shares the models."""
        return replace(self, decoding=replace(self.decoding, **changes))

    def require_guide_fits(self) -> None:
        """Raises `InputError` if the guide was trained for another domain or tokenizer."""
        guide = self.decoding.trained_guide
        if guide:
            guide.require_domain(narrowed(self.domain))
            guide.require_tokenizer(self.model)
        if self.decoding.adapt_samples and not (guide and self.model):
            raise InputError(
                "Adapting needs a trained guide and a model to sample. Give --guide FILE and --model."
            )

    def _decoding_for(self, situation: Situation) -> Decoding:
        """A trained guide need not know the actions that count only on request. Then it is not used."""
        guide = self.decoding.trained_guide
        if guide and guide.unknown_actions(situation.domain):
            return replace(self.decoding, guide="count", adapt_samples=0)
        return self.decoding


def _warn_if_instruction_is_unused(situation: Situation) -> None:
    request = situation.request
    if request.instruction and not request.goal and situation.problem.goal is not None:
        log.warning("The goal is the problem's :goal. Remove that to have the instruction read.")


def _ground_problem(situation: Situation) -> GroundProblem:
    """Write the task out over its objects, without the actions that may not be used."""
    domain = situation.domain
    if situation.bound_scene:
        require_sources_for_plan(domain, situation.problem, (), situation.bound_scene.sourced)
    return GroundProblem(*at_any_time(domain, situation.problem), situation.request.history, _bans(situation))


def _bans(situation: Situation) -> Bans:
    request = situation.request
    skills = situation.binding.skills if situation.binding else {}
    unskilled = situation.domain.actions.keys() - skills.keys() if request.skills_only else ()
    return Bans(
        read_bans(list(map(str, request.banned)), situation.vocabulary.domain, situation.problem), unskilled
    )


def _on_time(situation: Situation, horizon: int | None) -> PlanResult:
    """The answer for a problem with timed initial literals. No model is asked, since none can wait."""
    from clamp_planner.search.waiting import timed_plan

    if situation.stop_when is not None:
        require_no_timed_literals(situation.problem, "for a plan that is to stop early")
    # What has no plan even if the literals may come at any time has none at all.
    ground = _ground_problem(situation)
    refutation = any_plan(ground.space, patient=False)
    if isinstance(refutation, NoWitness) and refutation.proof:
        return answers.no_plan(situation, ground, refutation)
    steps = timed_plan(situation.domain, situation.problem, ground.bans, horizon)
    if isinstance(steps, NoWitness):
        return answers.out_of_time(situation, steps, horizon)
    return _found(answers.validated(situation, steps))


def _find_witness(situation: Situation, ground: GroundProblem, horizon: int | None) -> Plan | PlanResult:
    """Search for any plan, which proves that decoding can end. If there is none, give the answer."""
    space = ground.space
    if space.task.goal.holds(space.task.init):
        return ()
    witness = first_witness(space)
    if isinstance(witness, NoWitness):
        return answers.no_plan(situation, ground, witness)
    if horizon is None or len(witness) <= horizon:
        return witness
    shorter: Plan | NoWitness = NoWitness(None)
    with suppress(DeadlineError):
        shorter = within_horizon(space, horizon)
    if isinstance(shorter, NoWitness):
        return answers.horizon_too_short(situation, horizon, len(witness), proved=bool(shorter.proof))
    return shorter


def _already_holds(situation: Situation) -> PlanResult:
    result = answers.validated(situation, ())
    return replace(result, message="The goal already holds.") if result.status == "ok" else result


def _found(result: PlanResult) -> PlanResult:
    """Word the result of validating a decoded plan."""
    if result.stats.tokens:
        log.info(
            "Decoded %d tokens in %d passes of the model", result.stats.tokens, result.stats.model_passes
        )
    if result.status != "ok":
        return replace(result, message=f"The validator rejected the plan. {result.message}")
    length = "1 step" if len(result.steps) == 1 else f"{len(result.steps)} steps"
    return replace(result, message=f"Found a plan of {length}.")
