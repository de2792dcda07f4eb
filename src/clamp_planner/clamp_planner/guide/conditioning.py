"""Fits the start distribution to the model's hidden state at the end of a prompt with an image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from clamp_core.arrays import Floats
from clamp_planner.lookahead.hmm import Hmm, per_symbol
from clamp_planner.lookahead.samples import EncodedPlans, Samples
from clamp_planner.lookahead.trained import Conditioning

# The first leaves the start as it is, so conditioning is kept only if it helps on held-out tasks.
_PENALTIES = (None, 10.0, 1.0, 0.1, 0.01)
_MAX_ITERATIONS = 100
_LEAST_SPREAD = 1e-6


class _Observed(NamedTuple):
    """Both have a row for each plan."""

    features: Floats
    evidence: Floats


def fit_conditioning(
    hmm: Hmm, model: str, fitting: Sequence[Samples], held_out: Sequence[Samples], plans: EncodedPlans
) -> tuple[Conditioning, float]:
    """Softmax regression with an L2 penalty, whose strength is chosen on the held-out tasks.

    `plans` are those of the same samples. Also returns the held-out log-likelihood per symbol.
    """
    states = _hidden_states(fitting)
    mean = states.mean(axis=0)
    spread = (states.std(axis=0) + _LEAST_SPREAD) * np.sqrt(states.shape[1])
    training = _Observed((states - mean) / spread, hmm.evidence(plans.fitting))
    testing = _Observed((_hidden_states(held_out) - mean) / spread, hmm.evidence(plans.held_out))
    bias = np.log(hmm.start)
    shape = (len(hmm.start), len(mean))

    def log_likelihood_and_gradient(weights: Floats, observed: _Observed) -> tuple[float, Floats]:
        log_start = log_softmax(observed.features @ weights.T + bias, axis=1)
        joint = log_start + observed.evidence
        residual = np.exp(log_softmax(joint, axis=1)) - np.exp(log_start)
        return float(np.sum(logsumexp(joint, axis=1))), residual.T @ observed.features

    def fitted(penalty: float) -> Floats:
        def loss(flat: Floats) -> tuple[float, Floats]:
            value, gradient = log_likelihood_and_gradient(flat.reshape(shape), training)
            return penalty * float(flat @ flat) / 2 - value, penalty * flat - gradient.ravel()

        found = minimize(
            loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": _MAX_ITERATIONS}
        )
        return np.asarray(found.x).reshape(shape)

    def held_out_score(weights: Floats) -> float:
        return log_likelihood_and_gradient(weights, testing)[0]

    candidates = [np.zeros(shape) if penalty is None else fitted(penalty) for penalty in _PENALTIES]
    best = max(candidates, key=held_out_score)
    # The standardisation is folded in, so that the map takes the hidden state as it comes.
    weights = best / spread
    conditioning = Conditioning(model, weights, bias - weights @ mean)
    return conditioning, per_symbol(held_out_score(best), plans.held_out)


def _hidden_states(samples: Sequence[Samples]) -> Floats:
    return np.array([task.hidden_state for task in samples for _ in task.plans])
