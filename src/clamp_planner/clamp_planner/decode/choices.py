"""At each choice: what the model wanted, what the masks removed and why, and what the guide changed."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from clamp_core.plan import Choice, Option, Step
from clamp_planner.decode.decoder import Branch, Fork
from clamp_planner.decode.settings import finite
from clamp_planner.models.protocol import Answer, LanguageModel
from clamp_planner.pddl.model import objects_for
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.search.admission import Admission
from clamp_planner.search.question import Question
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator

_FAVOURITES = 3


class ChoiceLog:
    """A token counts as a choice if several were admitted, or if the model's favourite was not."""

    def __init__(
        self, question: Question, position: Admission, model: LanguageModel | None, answer: Answer | None
    ) -> None:
        self.noted: list[Choice] = []
        self._question = question
        self._domain, self._problem = question.grounding.domain, question.grounding.problem
        self._position = position
        self._model = model
        self._answer = answer

    def note(self, fork: Fork) -> None:
        position, model, answer = self._position, self._model, self._answer
        admitted = [branch for branch in fork.branches if any(map(position.admits, branch.operators))]
        favourite = max(branch.lookahead for branch in admitted)

        def option(branch: Branch, text: str, probability: float | None) -> Option:
            if branch in admitted:
                return Option(text, probability, branch.lookahead - favourite)
            return Option(text, probability, removed=self._why_not_admitted(branch.operators))

        if not (model and answer):
            options = [option(branch, str(branch.operators[0].step), None) for branch in fork.branches]
            chosen, begun = str(fork.taken.operators[0].step), ""
        else:
            branches = {branch.token: branch for branch in fork.branches if branch.token is not None}
            tokens = list(dict.fromkeys([*answer.favourites(fork.written, _FAVOURITES), *branches]))
            begun = model.decode(fork.written[len(fork.written) - fork.depth :]).lstrip()
            options = []
            for token, score in zip(
                tokens, np.exp(finite(answer.score(fork.written, tokens)).clip(max=0)), strict=True
            ):
                text = model.decode([token])
                options.append(
                    option(branches[token], text, float(score))
                    if token in branches
                    else Option(
                        text,
                        float(score),
                        removed=self._why_no_action(begun + text, token == model.end_token),
                    )
                )
            options.sort(key=lambda option: -(option.model or 0))
            chosen = model.decode([fork.taken.token or 0])
        if len(admitted) > 1 or options[0].removed or not model:
            unguided = next(option for option in options if not option.removed)
            taken = next(option for option in options if option.text == chosen and not option.removed)
            decided = (taken.guide or 0) > (unguided.guide or 0)
            self.noted.append(Choice(len(position.prefix) + 1, begun, tuple(options), chosen, decided))

    def _why_not_admitted(self, operators: Sequence[Operator]) -> str:
        position, first = self._position, operators[0]
        others = f" (the first of {len(operators)} such steps)" * (len(operators) > 1)
        if position.task.apply(first, position.state) == BROKEN:
            return f"{first.step} {self._breach(first.step)}{others}"
        return f"{first.step} {position.objection(first)}{others}"

    def _why_no_action(self, line: str, ends: bool) -> str:
        """For the start of a line that no applicable action has among its tokens."""
        if ends:
            return "ends the plan before the goal"
        position, line = self._position, line.lstrip()
        if any(f"{op.step}\n".startswith(line) for op in position.task.applicable(position.state)):
            return "is not how the tokenizer splits any possible step"
        if isinstance(step := self._step_starting(line), str):
            return step
        facts = self._world.with_derived(self._problem.init)
        for operator in position.prefix:
            facts = self._world.after(operator.step, facts)
        if fault := self._world.fault(step, facts):
            return f"{step} cannot be done: {fault.rstrip('.')}"
        return f"{step} {self._question.bans.against(step.action, step.arguments) or self._breach(step)}"

    def _step_starting(self, line: str) -> Step | str:
        """The first well-typed step that starts so, or else what is wrong with the line."""
        for name, action in self._domain.actions.items():
            text, arguments = f"({name}", list[str]()
            if not _agree(text, line):
                continue
            for parameter in action.parameters:
                fitting = objects_for(parameter, self._domain, self._problem.objects)
                if not _agree(f"{text} ", line):
                    break
                starting = (
                    o for o in fitting if _agree(f"{text} {o} ", line) or _agree(f"{text} {o})", line)
                )
                if (found := min(starting, key=arguments.count, default=None)) is None:
                    return f"names no known object of type {' or '.join(parameter.types)}"
                text, arguments = f"{text} {found}", [*arguments, found]
            else:
                if f"{text})\n".startswith(line):
                    return Step(name, tuple(arguments))
        return "is not part of any action's syntax"

    def _breach(self, step: Step) -> str:
        grounding = self._question.grounding
        done = next((op for op in grounding.task.operators if op.step == step), None)
        moments = grounding.moments((*self._position.prefix, done)) if done else []
        broken = (m.rule for m in self._question.monitors if m.memory_after(moments) is None)
        return next((f"breaks the rule {rule}" for rule in broken), "breaks a rule")

    @cached_property
    def _world(self) -> Semantics:
        return Semantics(self._domain, self._problem)


def _agree(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)
