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
        frequencies = np.bincount(np.concatenate(sequences), minlength=symbols) + 0.1
        return Hmm(
            np.full(states, 1 / states),
            normalised(rng.gamma(1, size=(states, states))),
            normalised(frequencies * rng.gamma(1, size=(states, symbols))),
        )

    def smoothed(self, share: float) -> Hmm:
        """With that share of each distribution spread evenly, so that nothing is impossible."""
        return Hmm(*(smoothed(table, share) for table in (self.start, self.transitions, self.emissions)))

    def evidence(self, sequences: Sequence[Symbols]) -> Floats:
        """For each sequence and first state, the log-probability of the sequence."""
        rows = np.empty((len(sequences), len(self.start)))
        for numbers, symbols in self._batches(sequences):
            following, log_scale = np.ones((len(numbers), len(self.start))), np.zeros((len(numbers), 1))
            for column in symbols.T[::-1]:
                checkpoint()
                following = self.emissions.T[column] * (following @ self.transitions.T)
                scale = following.sum(axis=1, keepdims=True) + _TINY
                following, log_scale = following / scale, log_scale + np.log(scale)
            rows[numbers] = np.log(following + _TINY) + log_scale
        return rows

    def log_likelihood(self, sequences: Sequence[Symbols]) -> float:
        return float(np.logaddexp.reduce(self.evidence(sequences) + np.log(self.start + _TINY), axis=1).sum())

    def counts(self, sequences: Sequence[Symbols]) -> Counts:
        start, transitions, emissions = (
            np.zeros(t.shape) for t in (self.start, self.transitions, self.emissions.T)
        )
        log_likelihood = 0.0
        for _, symbols in self._batches(sequences):
            emitted = self.emissions.T[symbols.T]
            beliefs, scales, expected = np.empty_like(emitted), np.empty((*symbols.T.shape, 1)), self.start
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
        """One step of Baum-Welch. A state that nothing used keeps its rows."""
        old, new = (self.start, self.transitions, self.emissions), counts[1:]
        return Hmm(
            *(normalised(np.where(n.sum(-1, keepdims=True) > 0, n, o)) for o, n in zip(old, new, strict=True))
        )

    def _batches(self, sequences: Sequence[Symbols]) -> Iterator[tuple[list[int], Ints]]:
        """Sequences of one length, with their numbers."""
        by_length: dict[int, list[int]] = {}
        for number, sequence in enumerate(sequences):
            by_length.setdefault(len(sequence), []).append(number)
        for length, numbers in by_length.items():
            size = 1 + _BATCH_NUMBERS // (length * len(self.start))
            for batch in (numbers[first : first + size] for first in range(0, len(numbers), size)):
                yield batch, np.array([sequences[number] for number in batch])


def normalised(table: Floats) -> Floats:
    return np.asarray(table / table.sum(axis=-1, keepdims=True))


def smoothed(table: Floats, share: float) -> Floats:
    return np.asarray((1 - share) * table + share / table.shape[-1])


def per_symbol(log_likelihood: float, plans: Sequence[Symbols]) -> float:
    return log_likelihood / sum(map(len, plans))
