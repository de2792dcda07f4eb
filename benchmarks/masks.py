"""Decoding under weaker masks than the planner's, for comparison. Nothing installed can reach these."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any, Literal

import numpy as np

from clamp_core.plan import Step
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.models.protocol import Prompt
from clamp_planner.pddl.model import Domain, Problem, objects_for
from clamp_planner.pddl.semantics import Semantics

Mask = Literal["none", "syntax", "visibility", "executability"]

_STEP = re.compile(r"\(([^()\s]+)((?: [^()\s]+)*)\)")
_ANY_NAME = "[a-z][a-z0-9_-]{0,30}"
_TOKENS_A_STEP = 24


class MaskedWriter:
    """Greedy. The model may end the plan after any step; the masks come from llguidance."""

    def __init__(self, model: HuggingFaceModel, domain: Domain) -> None:
        import llguidance.hf

        self._model = model
        self._domain = domain
        self._tokenizer = llguidance.hf.from_tokenizer(model.tokenizer, eos_token=model.end_token)

    def write(self, mask: Mask, problem: Problem, prompt: Prompt, max_steps: int) -> str:
        prompt = in_pddl(prompt, self._domain)
        if mask == "none":
            return self._freely(prompt, max_steps)
        world, answer = Semantics(self._domain, problem), self._model.answer(prompt)
        state, written = world.with_derived(problem.init), list[int]()
        lead = " ?" if self._model.decode(self._model.encode("(")) != "(" else ""
        for number in range(max_steps):
            if mask == "executability":
                lines = [
                    re.escape(str(step)) for step in self._steps(problem) if not world.fault(step, state)
                ]
            else:
                lines = [
                    self._pattern(name, problem if mask == "visibility" else None)
                    for name in self._domain.actions
                ]
            if not lines:
                break
            matcher = self._matcher(f"({'|'.join(lines)})\n", lead if number == 0 else "")
            start = len(written)
            while not matcher.is_stopped():
                allowed = np.flatnonzero(np.frombuffer(matcher.compute_logit_bias(), np.uint8)).tolist()
                if len(written) == start > 0:
                    allowed.append(self._model.end_token)
                token = (
                    allowed[int(answer.score(written, allowed).argmax())] if len(allowed) > 1 else allowed[0]
                )
                if token == self._model.end_token:
                    return self._model.decode(written)
                forced = matcher.compute_ff_tokens() if matcher.consume_token(token) else []
                matcher.consume_tokens(forced)
                written += [token, *forced]
                if self._ends_instead(answer, written):
                    return self._model.decode(written)
            if mask == "executability":
                state = world.after(steps_in(self._model.decode(written[start:]))[0], state)
        return self._model.decode(written)

    def _ends_instead(self, answer: Any, written: list[int]) -> bool:
        """A model may end its answer in place of the last line break."""
        if self._model.decode(written[-1:]) != "\n":
            return False
        ending, going_on = answer.score(
            written[:-1], [self._model.end_token, written[-1]], lambda: written[-1:]
        )
        return bool(ending > going_on)

    def _freely(self, prompt: Prompt, max_steps: int) -> str:
        """Stops once the text can no longer be a plan."""
        answer, written = self._model.answer(prompt), list[int]()
        while len(written) < _TOKENS_A_STEP * max_steps:
            [token] = answer.favourites(written, 1)
            if token == self._model.end_token:
                break
            written.append(token)
            text = self._model.decode(written)
            if len(steps_in(text)) == max_steps or not re.fullmatch(r"\s*(\([^()]*)?", _STEP.sub("", text)):
                break
        return self._model.decode(written)

    def _matcher(self, pattern: str, lead: str) -> Any:
        from llguidance import LLMatcher

        return LLMatcher(self._tokenizer, LLMatcher.grammar_from_regex(lead + pattern.replace("\\ ", " ")))

    def _pattern(self, name: str, problem: Problem | None) -> str:
        slots = (
            f"({'|'.join(map(re.escape, objects_for(p, self._domain, problem.objects)))})"
            if problem
            else _ANY_NAME
            for p in self._domain.actions[name].parameters
        )
        return rf"\({' '.join([re.escape(name), *slots])}\)"

    def _steps(self, problem: Problem) -> Iterable[Step]:
        for name, action in self._domain.actions.items():
            for arguments in product(
                *(objects_for(p, self._domain, problem.objects) for p in action.parameters)
            ):
                yield Step(name, arguments)


def in_pddl(prompt: Prompt, domain: Domain) -> Prompt:
    """The planner's prompt, but asking for steps in PDDL, which can be read whatever the model writes."""
    system = ["You write plans for a robot, one action on each line. The actions are:"]
    for action in domain.actions.values():
        words = [action.name, *(parameter.name for parameter in action.parameters)]
        system.append(f"({' '.join(words)})")
    return replace(prompt, system="\n".join(system))


def steps_in(text: str) -> list[Step]:
    return [Step(match[1], tuple(match[2].split())) for match in _STEP.finditer(text)]


def is_only_steps(text: str) -> bool:
    return not _STEP.sub("", text).strip()
