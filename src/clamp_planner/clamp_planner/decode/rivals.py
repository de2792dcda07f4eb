"""Chooses what the plan is to do, where the next steps that are admitted lead to different plans.

Each next step is judged with a whole way to finish, since a choice is often made steps before it shows:
opening the fridge settles where the milk goes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from operator import and_
from typing import NamedTuple

import numpy as np

from clamp_planner.decode.scores import best_first, guide_term
from clamp_planner.decode.sense import Gist, Sense
from clamp_planner.decode.settings import Decoding
from clamp_planner.decode.side_effects import SideEffects
from clamp_planner.lookahead.lookahead import Weights
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator, Plan

# Sense counts this many times, so that a clear liking outweighs the guide's dislike of one more step.
_SENSE_WEIGHT = 3.0
# With more doubtful steps than this, only those that need no search are compared.
MOST_SEARCHES = 12
# A plan that departs further from the witness is a different arrangement, and costly to judge.
_MOST_NEW_STEPS = 4
# Keeps the noise of sampling apart from that of the tokens.
_NOISE_STREAM = 1


@dataclass(frozen=True)
class Rival:
    """One way to finish the plan."""

    lines: Sequence[int]
    """The next steps that lead to it, as indices among the applicable operators."""
    plan: Plan
    """All the steps from here on."""
    side_effects: Sequence[int] = ()
    """The numbers of those facts."""
    sense: float = 0.0
    lookahead: float = 0.0


class Contest(NamedTuple):
    """The record of one choice between rivals."""

    mask: ActionMask
    judged: Sequence[Rival]
    dismissed: Sequence[Rival]
    """For their side effects."""
    winner: Rival


class Referee:
    """Takes the rival with the fewest side effects, and of those the best by the model and the guide."""

    def __init__(self, sense: Sense, side_effects: SideEffects) -> None:
        self.sense = sense
        self.side_effects = side_effects

    def choose(
        self, mask: ActionMask, operators: Sequence[Operator], weights: Weights, decoding: Decoding
    ) -> Contest | None:
        """Returns None if there is only order to choose, or nothing that sense can tell apart."""
        # Finding rivals takes searches, which are wasted on a task whose names say nothing.
        has_meaning = any(self.sense.can_judge(operator.step) for operator in mask.witness)
        if not has_meaning and not self.side_effects.of(mask.witness, mask.state):
            return None
        rivals = _rivals(mask, operators)
        if len(rivals) == 1:
            return None
        rivals = [
            replace(rival, side_effects=self.side_effects.of(rival.plan, mask.state)) for rival in rivals
        ]
        fewest = min(len(rival.side_effects) for rival in rivals)
        dismissed = [rival for rival in rivals if len(rival.side_effects) > fewest]
        judged = self._judged([rival for rival in rivals if len(rival.side_effects) == fewest])
        if len(judged) == 1 and not dismissed:
            return None
        judged = [replace(rival, lookahead=guide_term(decoding, weights, rival.lines)) for rival in judged]
        scores = np.array([rival.sense + rival.lookahead for rival in judged])
        ranking = best_first(decoding.sampling, scores, len(mask.prefix), _NOISE_STREAM)
        return Contest(mask, judged, dismissed, judged[ranking[0]])

    def _judged(self, rivals: Sequence[Rival]) -> list[Rival]:
        """Scores the rivals. Those that sense cannot tell apart become one."""
        # Where a thing goes says more than the steps that lead up to it, so those count only by themselves.
        for least_objects in (2, 1):
            groups = self._grouped(rivals, least_objects)
            if len(groups) > 1:
                break
        shared = reduce(and_, (gists for gists, _ in groups))
        apart = [gists - shared for gists, _ in groups]
        scores = self.sense.compare(list(dict.fromkeys(chain(*apart))))
        senses = [_SENSE_WEIGHT * sum(scores[gist] for gist in gists.elements()) for gists in apart]
        if not any(senses):
            return [_merged(rivals)]
        return [
            replace(_merged(group), sense=sense) for (_, group), sense in zip(groups, senses, strict=True)
        ]

    def _grouped(
        self, rivals: Sequence[Rival], least_objects: int
    ) -> list[tuple[Counter[Gist], list[Rival]]]:
        """By the gists of their steps with that many objects.

        A rival that only adds steps to another goes with it: length is for the guide to weigh.
        """
        steps = {op: op.step for rival in rivals for op in rival.plan if len(op.arguments) >= least_objects}
        judged = {op: self.sense.gist(step) for op, step in steps.items() if self.sense.can_judge(step)}
        gists = [Counter(judged[op] for op in rival.plan if op in judged) for rival in rivals]
        groups: list[tuple[Counter[Gist], list[Rival]]] = []
        for own, rival in sorted(zip(gists, rivals, strict=True), key=lambda pair: pair[0].total()):
            group = next((group for other, group in groups if other <= own), None)
            if group is None:
                groups.append((own, [rival]))
            else:
                group.append(rival)
        return groups


def _rivals(mask: ActionMask, operators: Sequence[Operator]) -> list[Rival]:
    """The witness's own comes first, and so wins a tie."""
    witness = Counter(mask.witness)
    reordered = []
    others = []
    for line, operator in enumerate(operators):
        if mask.only_reorders(operator):
            reordered.append(line)
        elif not mask.ruled_out(operator):
            others.append(line)
    rivals = [Rival(reordered, mask.witness)]
    for line, plan in _completions(mask, operators, others):
        if (Counter(plan) - witness).total() <= _MOST_NEW_STEPS:
            rivals.append(Rival([line], plan))
    return rivals


def _merged(rivals: Sequence[Rival]) -> Rival:
    return replace(rivals[0], lines=[line for rival in rivals for line in rival.lines])


def _completions(
    mask: ActionMask, operators: Sequence[Operator], lines: Sequence[int]
) -> Iterator[tuple[int, Plan]]:
    """Each of those lines that is admitted, with a valid way to finish that starts with it."""
    doubtful = [line for line in lines if mask.repaired(operators[line]) is None]
    skipped = doubtful if len(doubtful) > MOST_SEARCHES and not mask.graph else ()
    for line in lines:
        operator = operators[line]
        if line not in skipped and mask.admits(operator):
            yield line, (operator, *mask.completion(operator, keep_steps=True))
