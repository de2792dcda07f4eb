"""Adding and ranking log-scores, whatever a model or a guide has made of them."""

from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.lookahead.lookahead import Weights

# Stands in for a score that is not a number or minus infinity: last in rank, but still eligible.
_WORST = -1e30


def best_first(sampling: Sampling, scores: Floats, *position: int) -> list[int]:
    """Returns the indices of the log-scores, best first, for that position in the answer.

    Taking the first admissible one samples from the masked distribution (the Gumbel-max trick).
    """
    scores = finite(scores)
    if sampling.temperature:
        # Noise depends on the position alone, so skipping forced tokens cannot shift later draws.
        noise = np.random.default_rng([sampling.seed, *position]).gumbel(size=len(scores))
        scores = scores + sampling.temperature * noise
    return [int(index) for index in np.argsort(-scores, kind="stable")]


def guide_term(decoding: Decoding, weights: Weights, lines: Sequence[int]) -> float:
    """What the guide adds to the score of a choice that leaves these of the weighed actions open."""
    joint = np.logaddexp.reduce(weights.joint[lines])
    prior = np.logaddexp.reduce(weights.prior[lines])
    return decoding.weight * float(finite(joint - prior))


def finite(scores: Floats) -> Floats:
    """Returns the scores with NaN and infinities replaced, so that they can be added and ranked."""
    # Unlike `maximum`, `fmax` takes the other value for a NaN.
    return np.asarray(np.minimum(np.fmax(scores, _WORST, dtype=float), -_WORST))
