"""Fits the start distribution to the model's hidden state at the end of a prompt with an image."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from clamp_core.arrays import Floats
from clamp_planner.lookahead.hmm import Hmm, Symbols
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import Conditioning

# The first leaves the start as it is, so conditioning is kept only if it helps on held-out tasks.
_PENALTIES = (None, 10.0, 1.0, 0.1, 0.01)
_MAX_ITERATIONS = 100


def fit_conditioning(
    hmm: Hmm, model: str, tasks: Sequence[Sequence[Samples]], plans: Sequence[Sequence[Symbols]]
) -> tuple[Conditioning, float]:
    """Tasks and plans are each a pair: to fit, and held out. Also gives the held-out score a symbol."""
    states = [np.array([task.hidden_state for task in part for _ in task.plans]) for part in tasks]
    mean, spread = states[0].mean(axis=0), (states[0].std(axis=0) + 1e-6) * np.sqrt(states[0].shape[1])
    features, evidence = [(part - mean) / spread for part in states], [hmm.evidence(part) for part in plans]
    bias, shape = np.log(hmm.start), (len(hmm.start), len(mean))

    def log_likelihood(weights: Floats, part: int) -> tuple[float, Floats]:
        """And its gradient."""
        log_start = log_softmax(features[part] @ weights.T + bias, axis=1)
        joint = log_start + evidence[part]
        surprise = np.exp(log_softmax(joint, axis=1)) - np.exp(log_start)
        return float(np.sum(logsumexp(joint, axis=1))), surprise.T @ features[part]

    def fitted(penalty: float) -> Floats:
        def loss(flat: Floats) -> tuple[float, Floats]:
            value, gradient = log_likelihood(flat.reshape(shape), 0)
            return penalty * float(flat @ flat) / 2 - value, penalty * flat - gradient.ravel()

        found = minimize(
            loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": _MAX_ITERATIONS}
        )
        return np.asarray(found.x).reshape(shape)

    candidates = [np.zeros(shape) if penalty is None else fitted(penalty) for penalty in _PENALTIES]
    best = max(candidates, key=lambda weights: log_likelihood(weights, 1)[0])
    score = log_likelihood(best, 1)[0] / sum(map(len, plans[1]))
    return Conditioning(model, best / spread, bias - (best / spread) @ mean), score
