"""The questions that goal reading puts to a language model. Every answer is decoded under a mask."""

from functools import lru_cache

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.goal.grammar.words import with_article
from clamp_planner.models.protocol import LanguageModel, Prompt
from clamp_planner.models.trie import Trie

_NEGLIGIBLE = 0.02
"""An answer that is less likely than this is not followed to its end."""
_ANSWERS_KEPT = 4096

_KIND_SYSTEM = "You say whether a thing can be called by another name. Answer yes or no."
_KIND_EXAMPLES = (
    ("hammer", "tool", True),
    ("hammer", "wrench", False),
    ("sofa", "couch", True),
    ("carrot", "potato", False),
    ("carrot", "vegetable", True),
    ("pizza", "vegetable", False),
    ("glue stick", "glue", True),
    ("pencil case", "pencil", False),
    ("pail", "bucket", True),
    ("cupboard", "oven", False),
    ("sock", "shoe", False),
    ("rock", "stone", True),
)

_SAME_SYSTEM = "You say whether two words name the same thing or different things. Answer same or different."
_SAME_EXAMPLES = (
    ("sofa, couch", "same"),
    ("violin, viola", "different"),
    ("rock, stone", "same"),
    ("frog, toad", "different"),
    ("boot, sandal", "different"),
    ("trousers, pants", "same"),
    ("cabbage, lettuce", "different"),
    ("bike, bicycle", "same"),
    ("chair, stool", "different"),
    ("pillow, cushion", "same"),
    ("raspberry, blackberry", "different"),
    ("tap, faucet", "same"),
)


class Judge:
    """Asks a model what words mean, and remembers its latest answers."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._probabilities = lru_cache(_ANSWERS_KEPT)(self._decode)

    def is_a(self, thing: str, name: str) -> float:
        """The probability that `thing` is a kind of `name`, or another word for it."""
        examples = tuple((_kind_question(a, b), "yes" if answer else "no") for a, b, answer in _KIND_EXAMPLES)
        yes, _ = self._probabilities(_KIND_SYSTEM, examples, _kind_question(thing, name), ("yes", "no"))
        return yes

    def same_thing(self, first: str, second: str) -> float:
        """The probability that two words name one thing, and not two of a family."""
        question = f"{first}, {second}"
        same, _ = self._probabilities(_SAME_SYSTEM, _SAME_EXAMPLES, question, ("same", "different"))
        return same

    def _decode(
        self, system: str, examples: tuple[tuple[str, str], ...], question: str, options: tuple[str, ...]
    ) -> list[float]:
        """The probability of each option, from the likely branches of their trie, renormalised at forks."""
        answer = self._model.answer(Prompt(question, system, examples))
        probabilities = [0.0] * len(options)
        root = Trie.of([self._model.encode(option) for option in options])
        pending: list[tuple[Trie, list[int], float]] = [(root, [], 1.0)]
        while pending:
            node, written, probability = pending.pop()
            children = node.children(self._model.end_token)
            if len(node.lines) == 1 or not children:
                for line in node.lines:
                    probabilities[line] = probability / len(node.lines)
                continue
            shares = _softmax(answer.score(written, list(children))) if len(children) > 1 else np.ones(1)
            for (token, child), share in zip(children.items(), shares, strict=True):
                # NaN compares false, so a broken model ends with no likely answer, and a refusal.
                if probability * share > _NEGLIGIBLE:
                    pending.append((child, [*written, token], probability * float(share)))
        return probabilities


def _softmax(scores: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        shares: Floats = np.exp(scores - np.logaddexp.reduce(scores))
    return shares


def _kind_question(thing: str, name: str) -> str:
    return f"Is {with_article(thing)} {with_article(name)}?"
