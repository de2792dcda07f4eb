"""Fits a guide to sampled plans, stopping where held-out likelihood does."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from clamp_planner.guide.conditioning import fit_conditioning
from clamp_planner.lookahead.alphabet import Alphabet, AlphabetKind
from clamp_planner.lookahead.hmm import Hmm, Symbols, per_symbol
from clamp_planner.lookahead.samples import Samples, encode, split
from clamp_planner.lookahead.trained import TrainedGuide, actions_of
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.on_request import narrowed

log = logging.getLogger(__name__)

SMOOTHING = 1e-3
_PATIENCE = 15
_WORTHWHILE_GAIN = 1e-4
_REPORT_EVERY = 10


@dataclass(frozen=True)
class Training:
    alphabet: AlphabetKind = "meta"
    states: int = 64
    """The HMM's hidden states."""
    iterations: int = 200
    """The most that Baum-Welch may take."""
    seed: int = 0
    image: bool = False
    """Also fit the start distribution to the model's hidden state."""


def train(
    samples: Sequence[Samples], domain: Domain, model: LanguageModel | None, training: Training
) -> TrainedGuide:
    """Returns a new guide fitted to the samples, of which some are held out.

    An alphabet of tokens needs the model. Fewer than two plans raise `InputError`.
    """
    fitting_tasks, held_out_tasks = split(samples, training.seed)
    plans = encode(fitting_tasks, held_out_tasks, Alphabet(training.alphabet), narrowed(domain), model)
    alphabet, fitting, held_out = plans
    hmm = Hmm.random(training.states, fitting, len(alphabet), training.seed)
    hmm, scores = _baum_welch(hmm, fitting, held_out, training.iterations)
    origin: dict[str, object] = {
        "made_by": "train",
        "domain": domain.name,
        "model": model.name if model else "none",
        "tasks": len(samples),
        "plans": len(fitting) + len(held_out),
        "seed": training.seed,
        "iterations": len(scores) - 1,
        "held_out_before": scores[0],
        "held_out": max(scores),
    }
    conditioning = None
    if training.image and model:
        conditioning, score = fit_conditioning(hmm, model.name, fitting_tasks, held_out_tasks, plans)
        origin["held_out_with_image"] = score
        log.info("With the image, held-out log-likelihood is %.3f a symbol", score)
    return TrainedGuide(hmm, alphabet, actions_of(narrowed(domain)), (origin,), conditioning)


def _baum_welch(
    hmm: Hmm, fitting: Sequence[Symbols], held_out: Sequence[Symbols], iterations: int
) -> tuple[Hmm, list[float]]:
    """The best model, smoothed, and the held-out score at the start and after each iteration."""
    best = hmm.smoothed(SMOOTHING)
    scores = [per_symbol(best.log_likelihood(held_out), held_out)]
    for iteration in range(1, iterations + 1):
        counts = hmm.counts(fitting)
        hmm = hmm.reestimated(counts)
        candidate = hmm.smoothed(SMOOTHING)
        scores.append(per_symbol(candidate.log_likelihood(held_out), held_out))
        if scores[-1] == max(scores):
            best = candidate
        stalled = iteration > _PATIENCE and max(scores) < max(scores[:-_PATIENCE]) + _WORTHWHILE_GAIN
        if stalled or iteration in (1, iterations) or iteration % _REPORT_EVERY == 0:
            fitted = per_symbol(counts.log_likelihood, fitting)
            log.info(
                "Iteration %d: log-likelihood %.3f a symbol, and held out %.3f", iteration, fitted, scores[-1]
            )
        if stalled:
            break
    return best, scores
