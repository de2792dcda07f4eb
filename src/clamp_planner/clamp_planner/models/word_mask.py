"""A mask under which a model can write only given words, up to the end of a line."""

import re
from collections.abc import Callable, Collection

_MARKS = (",", ".")
_LINE_ENDS = ("\n", "\n\n", ".\n", ".\n\n")
_WORD = re.compile(r"\w+(?:['-]\w+)*")


def words_of(text: str) -> list[str]:
    """The words of a text, as a mask counts them."""
    return _WORD.findall(text)


class WordMask:
    """Follows one line as it is written. `encode` gives the model's tokens for a text."""

    def __init__(self, encode: Callable[[str], list[int]], words: Collection[str]) -> None:
        spaced = [f" {word}" for word in words]
        self._spellings = {tuple(encode(text)) for text in (*spaced, *_MARKS)}
        self._ends = {tokens[-1] for text in _LINE_ENDS if len(tokens := encode(text)) == 1}
        self._ends.add(encode("a\n")[-1])
        self._begun: tuple[int, ...] = ()
        """The tokens so far of the word that is being written."""

    def allowed(self) -> list[int]:
        tokens = self._continuations(self._begun)
        if self._begun in self._spellings:
            tokens |= self._continuations(()) | self._ends
        return sorted(tokens)

    def take(self, token: int) -> bool:
        """Notes an allowed token. Returns whether it ends the line."""
        goes_on = token in self._continuations(self._begun)
        self._begun = (*self._begun, token) if goes_on else (token,)
        return not goes_on and token in self._ends

    def _continuations(self, begun: tuple[int, ...]) -> set[int]:
        length = len(begun)
        return {word[length] for word in self._spellings if len(word) > length and word[:length] == begun}
