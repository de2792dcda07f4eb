"""At each choice: what the model wanted, what the masks removed and why, and what the guide changed."""

from collections.abc import Sequence

from clamp_core.plan import Choice, Option
from clamp_planner.decode.decoder import Branch, Fork
from clamp_planner.decode.rejections import Rejections
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.search.ground_problem import GroundProblem


def explain_choices(
    forks: Sequence[Fork], ground: GroundProblem, model: LanguageModel | None
) -> tuple[Choice, ...]:
    """Puts the forks that a decoder recorded into words.

    With no model, every step is a choice. A token is one if several were admitted, or if the model's
    favourite was not.
    """
    rejections = Rejections(ground)
    if model is None:
        return tuple(_choice_of_step(fork, rejections) for fork in forks)
    choices = []
    for fork in forks:
        choice = _choice_of_token(fork, rejections, model)
        admitted = [branch for branch in fork.branches if branch.admitted]
        if len(admitted) > 1 or choice.options[0].removed:
            choices.append(choice)
    return tuple(choices)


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
    if not branch.admitted:
        return Option(text, probability, removed=rejections.of_operators(fork.mask, branch.operators))
    best_lookahead = max(other.lookahead for other in fork.branches if other.admitted)
    return Option(text, probability, branch.lookahead - best_lookahead)


def _choice(fork: Fork, begun: str, options: Sequence[Option], chosen: str) -> Choice:
    allowed = [option for option in options if not option.removed]
    taken = next(option for option in allowed if option.text == chosen)
    guide_decided = (taken.guide or 0) > (allowed[0].guide or 0)
    return Choice(len(fork.mask.prefix) + 1, begun, tuple(options), chosen, guide_decided)
