"""The one English sentence of each ground action, and the way back from a sentence to its action."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from clamp_core.plan import Step
from clamp_planner.binding.wording import Template, template_for, words_of
from clamp_planner.pddl.model import Action, Domain

if TYPE_CHECKING:
    from clamp_planner.binding.schema import Binding

SENTENCE_END = ".\n"
"""What every line of a plan but the first comes after."""


class Sentences:
    """Words the steps of one problem. `objects` maps names to types.

    No two steps share a sentence. Those that would, such as one over `red_pen` and one over `red-pen`,
    each have their PDDL form added in brackets.
    """

    def __init__(self, domain: Domain, objects: Mapping[str, str], binding: Binding | None = None) -> None:
        self._domain = domain
        self._binding = binding
        self.objects = objects

    def of(self, step: Step) -> str:
        sentence = self.templates[step.action].filled([self._phrases[name] for name in step.arguments])
        if len(list(self._readings(sentence, whole=True))) > 1:
            return f"{sentence[:-1]} {step}."
        return sentence

    def step_starting(self, text: str) -> Step | None:
        """The first well-typed step whose sentence starts so, if there is one."""
        return next(self._readings(text, whole=False), None)

    @cached_property
    def templates(self) -> dict[str, Template]:
        domain = self._domain
        return {name: template_for(action, domain, self._binding) for name, action in domain.actions.items()}

    @cached_property
    def _phrases(self) -> dict[str, str]:
        return {name: f"the {' '.join(words_of(name))}" for name in self.objects}

    @cached_property
    def _phrase_lengths(self) -> list[int]:
        return sorted(set(map(len, self._names)))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The objects that each phrase can mean."""
        names = defaultdict(list)
        for name, phrase in self._phrases.items():
            names[phrase].append(name)
        return dict(names)

    def _readings(self, text: str, whole: bool) -> Iterator[Step]:
        for action in self._domain.actions.values():
            gaps = self.templates[action.name].gaps
            for names in self._fillings(action, text, whole, ()):
                yield Step(action.name, tuple(names[gaps.index(number)] for number in range(len(gaps))))

    def _fillings(
        self, action: Action, text: str, whole: bool, names: Sequence[str]
    ) -> Iterator[Sequence[str]]:
        """Each way to fill the gaps that follow `names`, so that the rest of the sentence reads as `text`."""
        template = self.templates[action.name]
        fixed = template.texts[len(names)]
        if not (text.startswith(fixed) or (not whole and fixed.startswith(text))):
            return
        text = text[len(fixed) :]
        if len(names) == len(template.gaps):
            if not text:
                yield names
            return
        parameter = action.parameters[template.gaps[len(names)]]
        phrases = [
            text[:end] for end in self._phrase_lengths if end <= len(text) and text[:end] in self._names
        ]
        if not whole:
            phrases += [phrase for phrase in self._names if phrase.startswith(text)]
        fitting = [
            name
            for phrase in phrases
            for name in self._names[phrase]
            if self._domain.accepts(parameter, self.objects[name])
        ]
        # A step that names one object twice is seldom the one that was meant.
        for name in sorted(fitting, key=names.count):
            yield from self._fillings(action, text[len(self._phrases[name]) :], whole, (*names, name))
