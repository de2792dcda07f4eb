"""How a plan is chosen among the valid ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.lookahead.lookahead import Weights
from clamp_planner.lookahead.trained import TrainedGuide

GuideChoice = Literal["count", "none"] | TrainedGuide

# Stands in for a score that is not a number or minus infinity: last in rank, but still eligible.
_WORST = -1e30


@dataclass(frozen=True)
class Sampling:
    """At a temperature of zero the best score wins. Above that, the seed fixes the draws."""

    temperature: float = 0.0
    seed: int = 0

    def ranked(self, scores: Floats, *position: int) -> list[int]:
        """Returns the indices of the log-scores, best first, for that position in the answer.

        Taking the first admissible one samples from the masked distribution (the Gumbel-max trick).
        """
        scores = finite(scores)
        if self.temperature:
            # Noise depends on the position alone, so skipping forced tokens cannot shift later draws.
            noise = np.random.default_rng([self.seed, *position]).gumbel(size=len(scores))
            scores = scores + self.temperature * noise
        return [int(index) for index in np.argsort(-scores, kind="stable")]


@dataclass(frozen=True)
class Decoding:
    """The settings of one planner. No setting can make a returned plan invalid."""

    guide: GuideChoice = "count"
    horizon: int | None = None
    """The most steps allowed. By default, those of a short plan plus `slack`."""
    slack: int = 1
    sampling: Sampling = field(default_factory=Sampling)
    timeout: float = 120.0
    """Seconds for one request, without the loading of models."""
    weight: float = 1.0
    """Of the lookahead, beside the model's log-probability."""
    adapt_samples: int = 0
    """Adapt a trained guide to each request, on this many plans sampled for it."""
    explain: bool = False
    tidy: bool = True
    """False is for ablations: plans stay valid, but may wander within the budget."""

    def guide_term(self, weights: Weights, lines: Sequence[int]) -> float:
        """What the guide adds to the score of a choice that leaves these of the weighed actions open."""
        joint = np.logaddexp.reduce(weights.joint[lines])
        prior = np.logaddexp.reduce(weights.prior[lines])
        return self.weight * float(finite(np.array(joint - prior)))


def finite(scores: Floats) -> Floats:
    """Returns the scores with NaN and infinities replaced, so that they can be added and ranked."""
    return np.asarray(np.nan_to_num(scores.astype(float), nan=_WORST).clip(_WORST, -_WORST))
