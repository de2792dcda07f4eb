"""What a model writes with no mask at all."""

from collections.abc import Callable

from clamp_core.errors import InputError
from clamp_planner.models.protocol import LanguageModel, Prompt


def written_freely(model: LanguageModel, prompt: Prompt, tokens: int, is_over: Callable[[str], bool]) -> str:
    """Greedy, and with at most that many tokens."""
    answer, written = model.answer(prompt), list[int]()
    while len(written) < tokens and not is_over(model.decode(written)):
        if not (likeliest := answer.favourites(written, 1)):
            raise InputError("Writing with no mask needs a local model. Name one with --model.")
        if likeliest == [model.end_token]:
            break
        written += likeliest
    return model.decode(written)
