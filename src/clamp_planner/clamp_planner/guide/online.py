"""Adaptation over a stream of requests. It is stateful, so the planner node does not offer it."""

from collections import deque

from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.lookahead.adapt import adapt
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.planner import ConstrainedPlanner


class OnlinePlanner:
    """Online test-time adaptation: a planner whose guide learns from the requests that it answers.

    After each answer it draws `samples` plans for the request. An update fitted to the last `window` requests
    is kept if it explains those plans better than the present guide, which is in `guide`.
    """

    def __init__(
        self, planner: ConstrainedPlanner, source: TrainedGuide, samples: int = 4, window: int = 50
    ) -> None:
        self.guide = source
        self._source = source
        self.updates_kept = 0
        self._planner = planner
        self._count = samples
        self._recent: deque[Samples] = deque(maxlen=window)

    def plan(self, request: PlanRequest) -> PlanResult:
        """Answers with the present guide, and then learns from the request."""
        result = self._planner.with_decoding(guide=self.guide).plan(request)
        if result.steps:
            newest = self._planner.sample(request, self._count)
            if isinstance(newest, Samples):
                self._learn(newest)
        return result

    def _learn(self, newest: Samples) -> None:
        if self._recent:
            planner = self._planner
            update = adapt(
                self._source, self._recent, planner.domain, planner.model, rival=self.guide, held_out=[newest]
            )
            self.guide = update.guide
            if update.kept:
                self.updates_kept += 1
        self._recent.append(newest)
