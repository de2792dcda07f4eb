"""A domain's words, and the interpreter of instructions in them, which loads with the first instruction."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.pddl.model import Domain

if TYPE_CHECKING:
    from clamp_planner.goal.interpreter import Interpreter
    from clamp_planner.models.reading import ReadingModel


class GoalReader:
    def __init__(
        self, domain: Domain, wording: Mapping[Sense, Sequence[str]], model: ReadingModel | None
    ) -> None:
        """`wording` gives further phrases for the domain's predicates."""
        self.vocabulary = Vocabulary(domain, wording)
        self._model = model

    @cached_property
    def interpreter(self) -> Interpreter:
        from clamp_planner.goal.interpreter import Interpreter

        return Interpreter(self.vocabulary, self._model)
