"""Adaptation over a stream of requests. It is stateful, so the planner node does not offer it."""

from collections import deque

from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.lookahead.adapt import adapt
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.planner import ConstrainedPlanner


class OnlinePlanner:
    """After each answer it samples plans for the request.

    An update from the earlier requests is kept if it explains those plans better than the present guide.
    """

    def __init__(
        self, planner: ConstrainedPlanner, source: TrainedGuide, samples: int = 4, window: int = 50
    ) -> None:
        self.guide = self._source = source
        self.updates_kept = 0
        self._planner = planner
        self._count = samples
        self._recent: deque[Samples] = deque(maxlen=window)

    def plan(self, request: PlanRequest) -> PlanResult:
        planner = self._planner
        result = planner.with_decoding(guide=self.guide).plan(request)
        if result.steps and isinstance(newest := planner.sample(request, self._count), Samples):
            if self._recent:
                update = adapt(
                    self._source, self._recent, planner.domain, planner.model, self.guide, [newest]
                )
                self.guide, self.updates_kept = update.guide, self.updates_kept + update.kept
            self._recent.append(newest)
        return result
