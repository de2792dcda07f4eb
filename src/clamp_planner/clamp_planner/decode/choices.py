"""At each choice: what the model wanted, what the masks removed and why, and what the guide changed."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_

import numpy as np

from clamp_core.plan import Choice, Option
from clamp_planner.decode.records import Branch, Fork
from clamp_planner.decode.rejections import Rejections
from clamp_planner.decode.rivals import Contest, Rival
from clamp_planner.decode.sentences import Sentences
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.search.ground_problem import GroundProblem


def explain_choices(
    forks: Sequence[Fork | Contest], ground: GroundProblem, model: LanguageModel | None, sentences: Sentences
) -> tuple[Choice, ...]:
    """Puts the forks that a decoder recorded into words.

    With no model, every step is a choice. With one, rival plans are, and so is a token if several were
    admitted or if the model's favourite was not.
    """
    rejections = Rejections(ground, sentences)
    choices = []
    for fork in forks:
        if isinstance(fork, Contest):
            choices.append(_choice_of_plan(fork, sentences))
        elif model is None:
            choices.append(_choice_of_step(fork, rejections))
        else:
            choice = _choice_of_token(fork, rejections, model)
            admitted = [branch for branch in fork.branches if branch.admitted]
            if len(admitted) > 1 or choice.options[0].removed:
                choices.append(choice)
    return tuple(choices)


def _choice_of_plan(contest: Contest, sentences: Sentences) -> Choice:
    """A rival is shown as the sentences that set it apart, with its share of the model's liking."""
    shared = reduce(and_, (Counter(rival.plan) for rival in (*contest.judged, *contest.dismissed)))

    def text(rival: Rival) -> str:
        steps = list((Counter(rival.plan) - shared).elements()) or rival.plan[:1]
        return " ".join(sentences.of(operator.step) for operator in steps)

    total = np.logaddexp.reduce([rival.sense for rival in contest.judged])
    best_lookahead = max(rival.lookahead for rival in contest.judged)
    options = [
        Option(text(rival), float(np.exp(rival.sense - total)), rival.lookahead - best_lookahead)
        for rival in sorted(contest.judged, key=lambda rival: -rival.sense)
    ]
    for rival in contest.dismissed:
        left = " ".join(str(contest.mask.task.facts[fact]) for fact in rival.side_effects)
        options.append(Option(text(rival), None, removed=f"leaves {left}, which the goal does not ask for"))
    return _choice(contest, "", options, text(contest.winner))


def _choice_of_step(fork: Fork, rejections: Rejections) -> Choice:
    options = [
        _option(fork, branch, str(branch.operators[0].step), None, rejections) for branch in fork.branches
    ]
    return _choice(fork, "", options, str(fork.taken.operators[0].step))


def _choice_of_token(fork: Fork, rejections: Rejections, model: LanguageModel) -> Choice:
    branches = {branch.token: branch for branch in fork.branches}
    begun = model.decode(fork.begun).lstrip()
    options = []
    for token, probability in fork.probabilities.items():
        text = model.decode([token])
        if token in branches:
            options.append(_option(fork, branches[token], text, probability, rejections))
        elif token == model.end_token:
            options.append(Option(text, probability, removed="ends the plan before the goal"))
        else:
            options.append(Option(text, probability, removed=rejections.of_text(fork.mask, begun + text)))
    options.sort(key=lambda option: -(option.model or 0))
    return _choice(fork, begun, options, model.decode([fork.taken.token or 0]))


def _option(
    fork: Fork, branch: Branch, text: str, probability: float | None, rejections: Rejections
) -> Option:
    if branch.outranked:
        return Option(text, probability, removed="leads only to plans that lost to the one chosen above")
    if not branch.admitted:
        return Option(text, probability, removed=rejections.of_operators(fork.mask, branch.operators))
    best_lookahead = max(other.lookahead for other in fork.branches if other.admitted)
    return Option(text, probability, branch.lookahead - best_lookahead)


def _choice(fork: Fork | Contest, begun: str, options: Sequence[Option], chosen: str) -> Choice:
    allowed = [option for option in options if not option.removed]
    taken = next(option for option in allowed if option.text == chosen)
    guide_decided = (taken.guide or 0) > (allowed[0].guide or 0)
    return Choice(len(fork.mask.prefix) + 1, begun, tuple(options), chosen, guide_decided)
