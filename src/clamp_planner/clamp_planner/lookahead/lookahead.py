"""How much of an HMM's probability falls on the valid plans that can follow each action.

An action's operator F(a) is never formed: it is applied to vectors a symbol at a time. Each vector is kept
normalised, with its scale as a logarithm.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.interrupt import checkpoint
from clamp_planner.lookahead.alphabet import END, OTHER
from clamp_planner.lookahead.hmm import Hmm, Symbols
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator, Plan
from clamp_planner.task.task import Task

_EXACT_WORK = 40_000
_CACHED_ENDINGS = 10_000
_TINY = np.finfo(float).tiny


class Weights(NamedTuple):
    """Logarithms, for each action."""

    joint: Floats
    """The probability of the action and then of any valid completion."""
    prior: Floats
    """The probability of the action."""


class _Scaled(NamedTuple):
    rows: Floats
    log_scales: Floats


class _Ending(NamedTuple):
    """A plan's last steps, and the endings that are one step longer."""

    weight: _Scaled
    longer: dict[Symbols, _Ending]
    """By the spelling of that step, which is all that its weight depends on."""


class Lookahead:
    """Ranks the actions of one task. The mask decides what is allowed, so a bad guide cannot break a plan."""

    def __init__(
        self, hmm: Hmm, symbols_of: Callable[[Operator], Symbols], start: Callable[[], Floats] | None = None
    ) -> None:
        """`start` replaces the HMM's start distribution, and is called only if there is a choice to rank."""
        self._transitions = hmm.transitions
        self._emissions = np.ascontiguousarray(hmm.emissions.T)
        self._symbols_of = cache(lambda operator: tuple(symbols_of(operator)))
        self._start = cache(start or (lambda: hmm.start))
        self._stop = _rescaled(self._emissions[None, END], np.zeros(1))
        self._completions: dict[tuple[State, int], _Scaled] = {}
        self._endings = _Ending(self._stop, {})
        self._ending_count = 0
        self._believed: tuple[Plan, Floats] | None = None

    @staticmethod
    def counting(task: Task) -> Lookahead:
        """Each of the task's N ground actions, and stopping, weighs 1 / (N + 1)."""
        weight = 1 / (len(task.operators) + 1)
        one_state = Hmm(start=np.ones(1), transitions=np.ones((1, 1)), emissions=np.full((1, 2), weight))
        return Lookahead(one_state, lambda _: (OTHER,))

    def weights(self, mask: ActionMask, operators: Sequence[Operator]) -> Weights:
        """Weighs applicable operators. The joint probability is zero for those that the mask rules out."""
        belief = self._belief(mask.prefix)
        graph = self._exact_graph(mask)
        joint = np.full(len(operators), -np.inf)
        prior = np.empty(len(operators))
        unknown = []
        after_symbols = cache(partial(self._after, belief))
        for index, operator in enumerate(operators):
            after = after_symbols(self._symbols_of(operator))
            prior[index] = after.log_scales[0]
            if mask.ruled_out(operator):
                continue
            if graph:
                successor = mask.task.apply(operator, mask.state)
                rest = self._all_completions(graph, successor, mask.steps_left - 1)
            elif (witness := mask.repaired(operator)) is not None:
                rest = self._one_completion(witness)
            else:
                unknown.append(index)
                continue
            joint[index] = prior[index] + rest.log_scales[0] + np.log(after.rows[0] @ rest.rows[0] + _TINY)
        # An action with no known completion ranks with the worst that has one.
        joint[unknown] = prior[unknown] + min((joint - prior)[np.isfinite(joint)], default=0)
        return Weights(joint, prior)

    def _exact_graph(self, mask: ActionMask) -> StateGraph | None:
        """The state graph, if it is small enough for a sum over every plan."""
        graph = mask.graph
        if graph is None:
            return None
        spare = mask.budget.steps - graph.distance[mask.task.init]
        return graph if graph.useful_edges * (spare + 1) <= _EXACT_WORK else None

    def _belief(self, prefix: Plan) -> Floats:
        """The hidden state's distribution after the prefix, continued from the last call if it can be."""
        done, belief = self._believed or ((), self._start())
        if prefix[: len(done)] != done:
            done = ()
            belief = self._start()
        for operator in prefix[len(done) :]:
            belief = self._after(belief, self._symbols_of(operator)).rows[0]
        self._believed = prefix, belief
        return belief

    def _after(self, belief: Floats, symbols: Symbols) -> _Scaled:
        """The forward step: the row vector b F(a)."""
        checkpoint()
        weight = _Scaled(belief[None], np.zeros(1))
        for symbol in symbols:
            weight = _rescaled((weight.rows * self._emissions[symbol]) @ self._transitions, weight.log_scales)
        return weight

    def _before(self, symbols: Symbols, weight: _Scaled) -> _Scaled:
        """The backward step: F(a) c, for each row c."""
        checkpoint()
        for symbol in reversed(symbols):
            weight = _rescaled(
                self._emissions[symbol] * (weight.rows @ self._transitions.T), weight.log_scales
            )
        return weight

    def _one_completion(self, plan: Plan) -> _Scaled:
        """The backward weight of one plan. Plans that end alike share the work."""
        if self._ending_count > _CACHED_ENDINGS:
            self._endings = _Ending(self._stop, {})
            self._ending_count = 0
        ending = self._endings
        for symbols in map(self._symbols_of, reversed(plan)):
            if symbols not in ending.longer:
                ending.longer[symbols] = _Ending(self._before(symbols, ending.weight), {})
                self._ending_count += 1
            ending = ending.longer[symbols]
        return ending.weight

    def _all_completions(self, graph: StateGraph, start: State, steps: int) -> _Scaled:
        """The backward weights summed over every way to the goal within that many steps. One must exist."""
        known = self._completions
        layers: list[list[State]] = [[] if (start, steps) in known else [start]]
        while layers[-1]:
            left = steps - len(layers)
            onward = (
                after for state in layers[-1] for _, after in graph.edges[state] if graph.within(after, left)
            )
            layers.append([state for state in dict.fromkeys(onward) if (state, left) not in known])
        for depth, layer in reversed(list(enumerate(layers))):
            self._fill(graph, layer, steps - depth)
        return known[start, steps]

    def _fill(self, graph: StateGraph, states: Sequence[State], steps: int) -> None:
        """One layer of the dynamic program. All the steps with one spelling go in one batch."""
        known = self._completions
        uses: dict[Symbols, list[tuple[State, _Scaled]]] = defaultdict(list)
        for state in states:
            for operator, after in graph.edges[state]:
                if graph.within(after, steps - 1):
                    uses[self._symbols_of(operator)].append((state, known[after, steps - 1]))
        parts: dict[State, list[_Scaled]] = {
            state: [self._stop] if graph.distance[state] == 0 else [] for state in states
        }
        for symbols, pairs in uses.items():
            rows, log_scales = self._before(symbols, _stacked([weight for _, weight in pairs]))
            for index, (state, _) in enumerate(pairs):
                parts[state].append(_Scaled(rows[index : index + 1], log_scales[index : index + 1]))
        for state, terms in parts.items():
            rows, log_scales = _stacked(terms)
            largest = log_scales.max(keepdims=True)
            known[state, steps] = _rescaled(np.exp(log_scales - largest)[None] @ rows, largest)


def weigh(guide: Lookahead | None, mask: ActionMask, operators: Sequence[Operator]) -> Weights:
    """With no guide, all operators weigh the same."""
    if guide:
        return guide.weights(mask, operators)
    return Weights(joint=np.zeros(len(operators)), prior=np.zeros(len(operators)))


def _rescaled(rows: Floats, log_scales: Floats) -> _Scaled:
    scales = rows.sum(axis=1) + _TINY
    return _Scaled(rows / scales[:, None], log_scales + np.log(scales))


def _stacked(weights: Sequence[_Scaled]) -> _Scaled:
    rows, log_scales = zip(*weights, strict=True)
    return _Scaled(np.concatenate(rows), np.concatenate(log_scales))
