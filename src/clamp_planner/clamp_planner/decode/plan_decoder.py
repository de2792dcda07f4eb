"""A task that is known to have a plan, from which plans can be decoded or sampled."""

import logging
from functools import cached_property

from clamp_core.plan import Choice
from clamp_planner.decode.choices import explain_choices
from clamp_planner.decode.decoder import decode_with_model, decode_without_model
from clamp_planner.decode.line_writer import Voice
from clamp_planner.decode.preference import Preferences
from clamp_planner.decode.prompt import Briefing
from clamp_planner.decode.records import Decoded
from clamp_planner.decode.rivals import Referee
from clamp_planner.decode.sense import Sense
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.decode.side_effects import SideEffects
from clamp_planner.lookahead.adapt import adapt
from clamp_planner.lookahead.alphabet import mention_order
from clamp_planner.lookahead.lookahead import Lookahead
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.models.protocol import Answer, LanguageModel
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.mask import ActionMask, Budget
from clamp_planner.task.operators import Plan

log = logging.getLogger(__name__)


class PlanDecoder:
    """Holds what decoding and sampling share. Its methods may be called in any order, and more than once.

    `witness` is a valid, tidy plan for `ground.space`, of at least one step. It sets the budget,
    unless the request is open and the model prefers another plan.
    """

    def __init__(
        self,
        ground: GroundProblem,
        witness: Plan,
        model: LanguageModel | None,
        briefing: Briefing,
        decoding: Decoding,
    ) -> None:
        self._ground = ground
        self._space = ground.space
        self._witness = witness
        self._model = model
        self._briefing = briefing
        self._answer: Answer | None = model.answer(briefing.prompt) if model else None
        self._decoding = decoding

    def decode(self) -> tuple[Decoded, tuple[Choice, ...]]:
        """Returns the plan that the model and the guide prefer, and its choices if `explain` is set."""
        decoded = self._decode(self._lookahead(), self._decoding)
        return decoded, explain_choices(decoded.forks, self._ground, self._model, self._briefing.sentences)

    def sample(self, count: int, seed: int, hidden_state: bool = False) -> Samples:
        """Draws valid plans from the model under the masks alone, with no guide.

        With `hidden_state`, the result also has the model's state at the end of the prompt.
        """
        state = self._answer.hidden_state() if self._answer and hidden_state else None
        plans = []
        for draw in range(count):
            sampling = Sampling(temperature=1.0, seed=seed * count + draw)
            decoded = self._decode(None, Decoding(sampling=sampling))
            plans.append([operator.step for operator in decoded.plan])
        return Samples(mention_order(self._ground.grounding.problem), plans, state)

    def first_mask(self) -> ActionMask:
        return self._mask(self._witness)

    def _lookahead(self) -> Lookahead | None:
        guide = self._decoding.guide
        if isinstance(guide, TrainedGuide):
            return self._trained(guide)
        return Lookahead.counting(self._space.task) if guide == "count" else None

    def _trained(self, guide: TrainedGuide) -> Lookahead:
        grounding = self._ground.grounding
        decoding = self._decoding
        if decoding.adapt_samples:
            samples = self.sample(decoding.adapt_samples, decoding.sampling.seed)
            update = adapt(guide, [samples], grounding.domain, self._model)
            log.info(
                "The adaptation was %s: held-out %.3f to %.3f",
                "kept" if update.kept else "dropped",
                update.before,
                update.after,
            )
            guide = update.guide
        has_image = self._briefing.prompt.image is not None
        seen = self._answer.hidden_state if self._answer and has_image else None
        return guide.lookahead(grounding.problem, self._model, seen)

    def _decode(self, guide: Lookahead | None, decoding: Decoding) -> Decoded:
        mask = self._mask(self._sensible_witness)
        if self._voice:
            return decode_with_model(self._voice, mask, guide, decoding)
        return decode_without_model(mask, guide, decoding)

    @cached_property
    def _voice(self) -> Voice | None:
        if self._model is None or self._answer is None:
            return None
        sentences = self._briefing.sentences
        instruction = self._briefing.instruction
        referee = Referee(Sense(self._model, sentences, instruction), SideEffects(self._ground))
        return Voice(self._model, self._answer, sentences, referee, instruction)

    def _mask(self, witness: Plan) -> ActionMask:
        return ActionMask.at_start(self._space, witness, self._budget, self._graph, self._decoding.tidy)

    @cached_property
    def _sensible_witness(self) -> Plan:
        """What sense prefers is settled first, before the model can spend the spare steps on other things."""
        if self._voice is None:
            return self._witness
        preferred = self._preferred
        witness = preferred if preferred and self._budget.allows(preferred) else self._witness
        return self._voice.referee.side_effects.lessened(witness, self._budget)

    @cached_property
    def _preferred(self) -> Plan | None:
        """The plan that meets the goal's alternatives as the model likes, unless there is nothing to ask."""
        if self._voice is None:
            return None
        preferences = Preferences(self._space.task, self._voice.referee.sense)
        if not preferences.exist or (not self._may_take_longer and self._mask(self._witness).is_forced()):
            return None
        return preferences.plan()

    @property
    def _may_take_longer(self) -> bool:
        """Whether the budget grows to fit the preferred plan."""
        return self._briefing.is_open and self._decoding.horizon is None

    @cached_property
    def _budget(self) -> Budget:
        longer = self._preferred if self._may_take_longer else None
        decoding = self._decoding
        return Budget.around(self._space.task, longer or self._witness, decoding.slack, decoding.horizon)

    @cached_property
    def _graph(self) -> StateGraph | None:
        """Listing states is the slowest part of decoding, so it is not begun where it is sure to give up."""
        mask = ActionMask.at_start(self._space, self._witness, self._budget, graph=None)
        applicable = mask.task.applicable(mask.state) if mask.witness else []
        # Steps that can come in any order give a state for each subset, and each of those has successors.
        subsets = 2 ** sum(map(mask.only_reorders, applicable))
        return StateGraph.build(self._space, self._budget.steps, subsets * len(applicable) // 2)
