"""Re-estimates a guide's emissions from new plans, anchored so that it cannot collapse onto them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from clamp_planner.lookahead.alphabet import OTHER, Alphabet
from clamp_planner.lookahead.hmm import Hmm, normalised, per_symbol
from clamp_planner.lookahead.samples import Samples, sequences, spelled_plans, split
from clamp_planner.lookahead.trained import TrainedGuide, actions_of
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain

# In each state, the source's emissions count as this many observations.
_ANCHOR = 10.0
_ITERATIONS = 10


@dataclass(frozen=True)
class Adaptation:
    guide: TrainedGuide
    """It knows the new actions and symbols, whether or not the update was kept."""
    kept: bool
    before: float
    after: float
    """Held-out log-likelihood a symbol, with the update."""


def adapt(
    source: TrainedGuide,
    samples: Sequence[Samples],
    domain: Domain,
    model: LanguageModel | None,
    rival: TrainedGuide | None = None,
    held_out: Sequence[Samples] = (),
) -> Adaptation:
    """The update must beat `rival`, an earlier adaptation of the source, or else the source itself.

    Unless `held_out` is given, it is taken from the samples.
    """
    rival = rival or source
    parts = (samples, held_out) if held_out else split(samples)
    spelled = [spelled_plans(part, source.alphabet, model) for part in parts]
    verbs = domain.actions if source.alphabet.kind == "meta" else ()
    alphabet = rival.alphabet.extended(chain(*spelled[0], verbs), model)
    fitting, testing = (sequences(plans, alphabet) for plans in spelled)
    hmm = anchor = _widened(source.hmm, alphabet)
    for _ in range(_ITERATIONS):
        hmm = replace(hmm, emissions=normalised(hmm.counts(fitting).emissions + _ANCHOR * anchor.emissions))
    standing = _widened(rival.hmm, alphabet)
    before, after = (per_symbol(h.log_likelihood(testing), testing) for h in (standing, hmm))
    kept = after > before
    note = {"made_by": "adapt", "domain": domain.name, "model": model.name if model else "none", "kept": kept}
    guide = replace(
        source,
        hmm=hmm if kept else standing,
        alphabet=alphabet,
        actions={**source.actions, **actions_of(domain)},
        origin=(
            *source.origin,
            note | {"plans": len(fitting) + len(testing), "held_out": max(before, after)},
        ),
    )
    return Adaptation(guide, kept, before, after)


def _widened(hmm: Hmm, alphabet: Alphabet) -> Hmm:
    """A new symbol starts as likely as it was while it counted as unknown."""
    if not (added := len(alphabet) - hmm.emissions.shape[1]):
        return hmm
    unknown = np.repeat(hmm.emissions[:, [OTHER]], added, axis=1)
    return replace(hmm, emissions=normalised(np.hstack([hmm.emissions, unknown])))
