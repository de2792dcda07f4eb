"""Matches a request's phrases to all the things together."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import expit

from clamp_core.protocols import Description
from perception_bridge.colors import COLORS
from perception_bridge.naming.appearance import LEAST_MATCH, Appearance, Evidence

# Log-odds.
_LEAST_NEAR = -3.5
_PER_FIT_BEHIND = 1.2
_FARTHEST_BEHIND = 5
_AS_GOOD = 1.0
_TWINS_COLOR = 0.7
"""Of the best thing's probability of the colour."""


class Match(NamedTuple):
    phrase: str
    score: float
    """From 0 to 1."""
    is_sure: bool
    """If not, the thing only comes near, and the person is asked."""


def match_phrases(descriptions: Sequence[Description], phrases: Sequence[str]) -> list[list[Match]]:
    """Returns the matches of each description."""
    matches: list[list[Match]] = [[] for _ in descriptions]
    looks = {index: one for index, one in enumerate(descriptions) if isinstance(one, Appearance)}
    for phrase in dict.fromkeys(phrase for phrase in phrases if phrase.split()):
        known = [
            index for index, one in enumerate(descriptions) if index not in looks and one.matches(phrase)
        ]
        for index in known:
            matches[index].append(Match(phrase, 1.0, True))
        for index, match in zip(looks, _compared(list(looks.values()), phrase), strict=True):
            if match:
                matches[index].append(match._replace(is_sure=match.is_sure and not known))
    for index, look in looks.items():
        matches[index] = _of_one_color(matches[index], look.color)
    return matches


def _of_one_color(matches: list[Match], own_color: str) -> list[Match]:
    """Whoever says both "the red block" and "the purple block" means two things.

    A thing that fits both stays sure only of the phrase in its own colour.
    """
    sure = [match.phrase for match in matches if match.is_sure]

    def is_doubtful(phrase: str) -> bool:
        has_rival = any(_differ_in_color_alone(phrase, other) for other in sure)
        return has_rival and own_color not in _words_of(phrase)

    return [match._replace(is_sure=match.is_sure and not is_doubtful(match.phrase)) for match in matches]


def _differ_in_color_alone(first: str, second: str) -> bool:
    words, other_words = _words_of(first), _words_of(second)
    only_first, only_second = words - other_words, other_words - words
    return bool(only_first and only_second) and only_first | only_second <= set(COLORS)


def _words_of(phrase: str) -> set[str]:
    return set(phrase.replace("grey", "gray").split())


def _compared(looks: Sequence[Appearance], phrase: str) -> list[Match | None]:
    """Several things match if they fit about as well, or if they are plainly of one kind."""
    if not looks:
        return []
    evidence = [look.evidence_for(phrase) for look in looks]
    best_fit = max(each.fit for each in evidence)
    odds = [each.log_odds - _PER_FIT_BEHIND * min(best_fit - each.fit, _FARTHEST_BEHIND) for each in evidence]
    best = odds.index(max(odds))
    has_colored_match = any(
        look.color in phrase.split()[:-1] and own > max(LEAST_MATCH, odds[best] - _AS_GOOD)
        for look, own in zip(looks, odds, strict=True)
    )

    matches: list[Match | None] = []
    for look, own, log_odds in zip(looks, evidence, odds, strict=True):
        is_twin = _are_twins(look, own, looks[best], evidence[best])
        if is_twin:
            log_odds = odds[best] if look.resembles(looks[best]) else min(own.log_odds, odds[best])
        is_sure = log_odds > LEAST_MATCH and (is_twin or log_odds > odds[best] - _AS_GOOD)
        # A white plate with a blue rim is no "blue plate" beside one that is blue.
        is_sure = is_sure and not (has_colored_match and look.color not in phrase.split())
        is_near = log_odds > _LEAST_NEAR
        matches.append(Match(phrase, round(float(expit(log_odds)), 3), is_sure) if is_near else None)
    return matches


def _are_twins(look: Appearance, own: Evidence, best_look: Appearance, best: Evidence) -> bool:
    """They look all but the same, or they have one name, which the phrase fits."""
    is_of_one_kind = look.resembles(best_look) or (look.label == best_look.label and own.support > 0)
    return is_of_one_kind and own.color >= _TWINS_COLOR * best.color
