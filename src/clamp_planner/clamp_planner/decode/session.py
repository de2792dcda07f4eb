"""A task that is known to have a plan, from which plans can be decoded or sampled."""

import logging
from functools import cached_property

from clamp_core.plan import Choice
from clamp_planner.decode.choices import ChoiceLog
from clamp_planner.decode.decoder import Decoded, Decoder, choose_by_guide
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.lookahead.alphabet import mention_order
from clamp_planner.lookahead.lookahead import Lookahead
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.models.protocol import Answer, LanguageModel, Prompt
from clamp_planner.search.admission import Admission, Budget
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.question import Question
from clamp_planner.task.operators import Plan

log = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        question: Question,
        witness: Plan,
        model: LanguageModel | None,
        prompt: Prompt,
        decoding: Decoding,
    ) -> None:
        self._question = question
        self._space = question.whole
        self._witness = witness
        self._model = model
        self._prompt = prompt
        self._answer: Answer | None = model.answer(prompt) if model else None
        self._decoding = decoding
        self._budget = Budget.around(self._space.task, witness, decoding.slack, decoding.horizon)

    def decode(self) -> tuple[Decoded, tuple[Choice, ...]]:
        decoding, guide = self._decoding, self._decoding.guide
        if isinstance(guide, TrainedGuide):
            return self._decode(self._trained(guide), decoding)
        # With no model and no noise, the count takes the shortest completion that it knows of.
        unopposed = not (self._model or decoding.sampling.temperature or decoding.explain)
        if unopposed and (self._space.is_proved_best(self._witness) or self._graph is None):
            return Decoded(self._witness, exact=True), ()
        return self._decode(Lookahead.counting(self._space.task) if guide == "count" else None, decoding)

    def sample(self, count: int, seed: int, hidden_state: bool = False) -> Samples:
        """From the model under the masks alone."""
        state = self._answer.hidden_state() if self._answer and hidden_state else None
        draws = (Decoding(sampling=Sampling(1.0, seed * count + draw)) for draw in range(count))
        plans = [[operator.step for operator in self._decode(None, draw)[0].plan] for draw in draws]
        return Samples(mention_order(self._question.grounding.problem), plans, state)

    def _trained(self, guide: TrainedGuide) -> Lookahead:
        grounding, decoding = self._question.grounding, self._decoding
        if decoding.adapt_samples:
            from clamp_planner.lookahead.adapt import adapt

            samples = self.sample(decoding.adapt_samples, decoding.sampling.seed)
            update = adapt(guide, [samples], grounding.domain, self._model)
            log.info(
                "The adaptation was %s: held-out %.3f to %.3f",
                "kept" if update.kept else "dropped",
                update.before,
                update.after,
            )
            guide = update.guide
        seen = self._answer.hidden_state if self._answer and self._prompt.image is not None else None
        return guide.lookahead(grounding.problem, self._model, seen)

    def _decode(self, guide: Lookahead | None, decoding: Decoding) -> tuple[Decoded, tuple[Choice, ...]]:
        position = Admission(self._space, self._witness, self._budget, self._graph, self._decoding.tidy)
        choices = ChoiceLog(self._question, position, self._model, self._answer)
        observer = choices.note if decoding.explain else None
        if self._model and self._answer:
            decoded = Decoder(self._model, self._answer, position, guide, decoding, observer).decode()
        else:
            decoded = choose_by_guide(position, guide, decoding, observer)
        return decoded, tuple(choices.noted)

    @cached_property
    def _graph(self) -> StateGraph | None:
        return StateGraph.build(self._space, self._budget.steps)
