"""Lists the forks in the lines that could come next, so that one pass of the model can score them all."""

from collections.abc import Sequence

from clamp_planner.models.trie import Trie

# On a CPU, starting a pass costs about as much as 30 tokens in it. Forks past this many wait for another.
_MOST_TOKENS = 128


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
