"""What a pass of the model covers beside the present choice, so that later choices need no pass."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from clamp_planner.models.trie import Trie

# On a CPU, starting a pass costs about as much as 30 tokens in it. Forks past this many wait for another.
_MOST_TOKENS = 128
_LINES_PER_RIGHT_GUESS = 4


def guess_ahead(lines: Iterable[Sequence[int]], right_guesses: int) -> tuple[int, ...]:
    """The tokens of the first of these lines. There are more of them after more right guesses in a row."""
    guessed = islice(lines, _LINES_PER_RIGHT_GUESS * right_guesses)
    return tuple(islice(chain.from_iterable(guessed), _MOST_TOKENS))


def paths_to_forks(spellings: Sequence[Sequence[int]], end_token: int) -> list[tuple[int, ...]]:
    """The tokens that lead to each place where the lines part, and to no others. Earlier lines go first."""
    paths = []
    covered: set[tuple[int, ...]] = set()
    pending: list[tuple[tuple[int, ...], Trie]] = [((), Trie.of(spellings))]
    while pending:
        path, node = pending.pop()
        children = node.children(end_token)
        if len(children) > 1:
            covered.update(path[: end + 1] for end in range(len(path)))
            if len(covered) > _MOST_TOKENS:
                break
            paths.append(path)
        shared = [((*path, token), child) for token, child in children.items() if len(child.lines) > 1]
        pending += reversed(shared)
    return paths
