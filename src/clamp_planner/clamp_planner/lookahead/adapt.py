"""Re-estimates a guide's emissions from new plans, anchored so that it cannot collapse onto them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clamp_planner.lookahead.alphabet import OTHER, Alphabet
from clamp_planner.lookahead.hmm import Hmm, normalised, per_symbol
from clamp_planner.lookahead.samples import Samples, encode, split
from clamp_planner.lookahead.trained import TrainedGuide, actions_of
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.on_request import narrowed

# In each state, the source's emissions count as this many observations.
_ANCHOR = 10.0
_ITERATIONS = 10


@dataclass(frozen=True)
class Adaptation:
    guide: TrainedGuide
    """It knows the new actions and symbols, whether or not the update was kept."""
    kept: bool
    before: float
    """The held-out log-likelihood per symbol without the update, in nats."""
    after: float
    """The same with the update."""


def adapt(
    source: TrainedGuide,
    samples: Sequence[Samples],
    domain: Domain,
    model: LanguageModel | None,
    rival: TrainedGuide | None = None,
    held_out: Sequence[Samples] = (),
) -> Adaptation:
    """Returns the source with its emissions fitted to the samples, if that helps on held-out plans.

    The update must beat `rival`, an earlier adaptation of the source, or else the source itself.
    Unless `held_out` is given, it is taken from the samples, and fewer than two plans raise `InputError`.
    """
    rival = rival or source
    if not held_out:
        samples, held_out = split(samples)
    alphabet, fitting, testing = encode(samples, held_out, rival.alphabet, narrowed(domain), model)
    anchor = _widened(source.hmm, alphabet)
    hmm = anchor
    for _ in range(_ITERATIONS):
        counts = hmm.counts(fitting).emissions + _ANCHOR * anchor.emissions
        hmm = replace(hmm, emissions=normalised(counts))
    standing = _widened(rival.hmm, alphabet)
    before = per_symbol(standing.log_likelihood(testing), testing)
    after = per_symbol(hmm.log_likelihood(testing), testing)
    kept = after > before
    note = {
        "made_by": "adapt",
        "domain": domain.name,
        "model": model.name if model else "none",
        "kept": kept,
        "plans": len(fitting) + len(testing),
        "held_out": max(before, after),
    }
    guide = replace(
        source,
        hmm=hmm if kept else standing,
        alphabet=alphabet,
        actions={**source.actions, **actions_of(narrowed(domain))},
        origin=(*source.origin, note),
    )
    return Adaptation(guide, kept, before, after)


def _widened(hmm: Hmm, alphabet: Alphabet) -> Hmm:
    """A new symbol starts as likely as it was while it counted as unknown."""
    added = len(alphabet) - hmm.emissions.shape[1]
    if not added:
        return hmm
    unknown = np.repeat(hmm.emissions[:, [OTHER]], added, axis=1)
    return replace(hmm, emissions=normalised(np.hstack([hmm.emissions, unknown])))
