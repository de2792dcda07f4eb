"""A hidden Markov model over numbered symbols, and Baum-Welch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, Ints
from clamp_core.interrupt import checkpoint

Symbols = Sequence[int]

# Forward tables hold this many numbers at most, which is 32 MB.
_BATCH_NUMBERS = 4_000_000
_PSEUDO_COUNT = 0.1
_TINY = np.finfo(float).tiny


class Counts(NamedTuple):
    """What the sequences are expected to have used."""

    log_likelihood: float
    start: Floats
    transitions: Floats
    emissions: Floats


@dataclass(frozen=True, eq=False)
class Hmm:
    start: Floats
    transitions: Floats
    """From the row's state to the column's."""
    emissions: Floats
    """A row for each state, and a column for each symbol."""

    @staticmethod
    def random(states: int, sequences: Sequence[Symbols], symbols: int, seed: int) -> Hmm:
        """Emissions start near the symbols' frequencies, which spares the first iterations."""
        rng = np.random.default_rng(seed)
        frequencies = np.bincount(np.concatenate(sequences), minlength=symbols) + _PSEUDO_COUNT
        return Hmm(
            np.full(states, 1 / states),
            normalised(rng.gamma(1, size=(states, states))),
            normalised(frequencies * rng.gamma(1, size=(states, symbols))),
        )

    def smoothed(self, share: float) -> Hmm:
        """With that share of each distribution spread evenly, so that nothing is impossible."""
        return Hmm(*(smoothed(table, share) for table in (self.start, self.transitions, self.emissions)))

    def evidence(self, sequences: Sequence[Symbols]) -> Floats:
        """The backward algorithm: each sequence's log-probability (row) from each first state (column)."""
        rows = np.empty((len(sequences), len(self.start)))
        for numbers, symbols in self._batches(sequences):
            following = np.ones((len(numbers), len(self.start)))
            log_scale = np.zeros((len(numbers), 1))
            for column in symbols.T[::-1]:
                checkpoint()
                following = self.emissions.T[column] * (following @ self.transitions.T)
                scale = following.sum(axis=1, keepdims=True) + _TINY
                following /= scale
                log_scale += np.log(scale)
            rows[numbers] = np.log(following + _TINY) + log_scale
        return rows

    def log_likelihood(self, sequences: Sequence[Symbols]) -> float:
        """The log-probability of all the sequences together, in nats."""
        joint = self.evidence(sequences) + np.log(self.start + _TINY)
        return float(np.logaddexp.reduce(joint, axis=1).sum())

    def counts(self, sequences: Sequence[Symbols]) -> Counts:
        """The E step of Baum-Welch, by the scaled forward-backward algorithm."""
        start = np.zeros(self.start.shape)
        transitions = np.zeros(self.transitions.shape)
        emissions = np.zeros(self.emissions.T.shape)
        log_likelihood = 0.0
        for _, symbols in self._batches(sequences):
            # The axes are time, sequence and state.
            emitted = self.emissions.T[symbols.T]
            beliefs = np.empty_like(emitted)
            scales = np.empty((*symbols.T.shape, 1))
            expected = self.start
            for time, likelihood in enumerate(emitted):
                checkpoint()
                scales[time] = (expected * likelihood).sum(axis=1, keepdims=True) + _TINY
                beliefs[time] = expected * likelihood / scales[time]
                expected = beliefs[time] @ self.transitions
            following = np.ones_like(beliefs[0])
            for time in range(len(emitted) - 1, 0, -1):
                beliefs[time] *= following
                arriving = emitted[time] * following / scales[time]
                transitions += beliefs[time - 1].T @ arriving
                following = arriving @ self.transitions.T
            beliefs[0] *= following
            start += beliefs[0].sum(axis=0)
            np.add.at(emissions, symbols.T, beliefs)
            log_likelihood += float(np.log(scales).sum())
        return Counts(log_likelihood, start, transitions * self.transitions, emissions.T)

    def reestimated(self, counts: Counts) -> Hmm:
        """The M step of Baum-Welch. A state that nothing used keeps its rows."""

        def estimate(counted: Floats, old: Floats) -> Floats:
            used = counted.sum(axis=-1, keepdims=True) > 0
            return normalised(np.where(used, counted, old))

        return Hmm(
            estimate(counts.start, self.start),
            estimate(counts.transitions, self.transitions),
            estimate(counts.emissions, self.emissions),
        )

    def _batches(self, sequences: Sequence[Symbols]) -> Iterator[tuple[list[int], Ints]]:
        """Sequences of one length, with their numbers."""
        by_length: dict[int, list[int]] = {}
        for number, sequence in enumerate(sequences):
            by_length.setdefault(len(sequence), []).append(number)
        for length, numbers in by_length.items():
            size = 1 + _BATCH_NUMBERS // (length * len(self.start))
            for first in range(0, len(numbers), size):
                batch = numbers[first : first + size]
                yield batch, np.array([sequences[number] for number in batch])


def normalised(table: Floats) -> Floats:
    return np.asarray(table / table.sum(axis=-1, keepdims=True))


def smoothed(table: Floats, share: float) -> Floats:
    return np.asarray((1 - share) * table + share / table.shape[-1])


def per_symbol(log_likelihood: float, plans: Sequence[Symbols]) -> float:
    return log_likelihood / sum(map(len, plans))
