"""Says in words why a mask removed an action, or a token that starts no possible action."""

from collections.abc import Sequence
from functools import cached_property

from clamp_core.plan import Step
from clamp_planner.decode.sentences import Sentences
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator


class Rejections:
    def __init__(self, ground: GroundProblem, sentences: Sentences) -> None:
        self._sentences = sentences
        self._ground = ground
        self._domain = ground.grounding.domain
        self._problem = ground.grounding.problem

    def of_operators(self, mask: ActionMask, operators: Sequence[Operator]) -> str:
        """Explains the first of some applicable operators, none of which the mask admits."""
        first = operators[0]
        breaks_a_rule = mask.task.apply(first, mask.state) == BROKEN
        reason = self._breach(mask, first.step) if breaks_a_rule else mask.objection(first)
        others = f" (the first of {len(operators)} such steps)" if len(operators) > 1 else ""
        return f"{first.step} {reason}{others}"

    def of_text(self, mask: ActionMask, line: str) -> str:
        """Explains the start of a line that no applicable action has among its tokens."""
        line = line.lstrip()
        if any(
            f"{self._sentences.of(op.step)}\n".startswith(line) for op in mask.task.applicable(mask.state)
        ):
            return "is not how the tokenizer splits any possible step"
        step = self._sentences.step_starting(line.removesuffix("\n"))
        if step is None:
            return "fits no action's syntax with known objects of the right types"
        if spares := [name for name in step.arguments if name not in self._problem.objects]:
            return f"{step} names {spares[0]}, which no plan within the budget has a use for"
        facts = self._semantics.with_derived(self._problem.init)
        for operator in mask.prefix:
            facts = self._semantics.after(operator.step, facts)
        if fault := self._semantics.fault(step, facts):
            return f"{step} cannot be done: {fault.rstrip('.')}"
        ban = self._ground.bans.against(step.action, step.arguments)
        return f"{step} {ban or self._breach(mask, step)}"

    def _breach(self, mask: ActionMask, step: Step) -> str:
        grounding = self._ground.grounding
        operator = next((op for op in grounding.task.operators if op.step == step), None)
        moments = grounding.moments((*mask.prefix, operator)) if operator else []
        for monitor in self._ground.monitors:
            if monitor.memory_after(moments) is None:
                return f"breaks the rule {monitor.rule}"
        return "breaks a rule"

    @cached_property
    def _semantics(self) -> Semantics:
        return Semantics(self._domain, self._problem)
