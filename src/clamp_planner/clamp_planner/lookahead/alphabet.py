"""The symbols in which a guide spells steps: meta-tokens, or a language model's own tokens."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from clamp_core.plan import Step
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.models.trie import LINE_END, spelled
from clamp_planner.pddl.model import TRUE, And, Problem, literals

AlphabetKind = Literal["meta", "tokens"]
Spelling = Callable[[Step], list[str]]

END = 0
"""The column for the end of a plan."""
OTHER = 1
"""The column for any symbol that the alphabet lacks."""
_RESERVED_COLUMNS = 2

# Objects that are mentioned later all share this slot.
_LAST_SLOT = 63


@dataclass(frozen=True)
class Alphabet:
    """Says which column of an HMM's emissions each symbol has."""

    kind: AlphabetKind
    symbols: tuple[str, ...] = ()
    """Verbs and slots such as `#0`, or token ids."""
    texts: tuple[str, ...] = ()
    """For tokens, the text of each."""
    tokenizer: str = ""
    """For tokens, a digest of how the tokenizer spells those texts."""

    def __len__(self) -> int:
        return _RESERVED_COLUMNS + len(self.symbols)

    def columns(self, symbols: Iterable[str]) -> list[int]:
        return [self._columns.get(symbol, OTHER) for symbol in symbols]

    def extended(self, symbols: Iterable[str], model: LanguageModel | None) -> Alphabet:
        """Returns the alphabet with the new symbols added at its end. Tokens need their model."""
        new = tuple(sorted(set(symbols) - set(self.symbols)))
        if self.kind == "meta" or model is None:
            return replace(self, symbols=self.symbols + new)
        texts = self.texts + tuple(model.decode([int(token)]) for token in new)
        return Alphabet(self.kind, self.symbols + new, texts, _digest(texts, model))

    def fits(self, model: LanguageModel) -> bool:
        """Whether the symbols mean the same under this model's tokenizer."""
        return self.kind == "meta" or self.tokenizer == _digest(self.texts, model)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {symbol: column for column, symbol in enumerate(self.symbols, start=_RESERVED_COLUMNS)}


def mention_order(problem: Problem) -> list[str]:
    """The objects, by their first mention in the goal, then in the rules, then in the declarations."""
    task = And((problem.goal or TRUE, *(formula for rule in problem.rules for formula in rule.formulas)))
    mentioned = (name for atom, _ in literals(task) for name in atom.arguments if name in problem.objects)
    return list(dict.fromkeys([*mentioned, *problem.objects]))


def spelling(kind: AlphabetKind, objects: Sequence[str], model: LanguageModel | None) -> Spelling:
    """Returns the function from a step to its symbols. `objects` are in the order of mention."""
    if kind == "tokens":
        assert model, "callers have checked that tokens come with a model"
        return lambda step: list(map(str, spelled(model, LINE_END, f"{step}\n")))
    slots = {name: f"#{min(number, _LAST_SLOT)}" for number, name in enumerate(objects)}
    return lambda step: [step.action, *(slots[name] for name in step.arguments)]


def _digest(texts: Sequence[str], model: LanguageModel) -> str:
    # Servers are sent other text with escapes, and the same tokenizer must match there too.
    plain = (text for text in texts if text.isascii() and "<" not in text and "[" not in text)
    return hashlib.sha256(str(spelled(model, LINE_END, "(" + "|".join(plain))).encode()).hexdigest()
