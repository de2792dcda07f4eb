"""What in a domain, its rules and its binding can never fire, never be achieved, or has no skill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from clamp_planner.binding.schema import Binding
from clamp_planner.explain.lifted import LiftedAnalysis
from clamp_planner.explain.obstacles import Obstacles
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import (
    Action,
    And,
    Atom,
    Domain,
    Exists,
    Formula,
    Problem,
    Rule,
    conjuncts,
    literals,
)
from clamp_planner.pddl.timed_literals import at_any_time
from clamp_planner.pddl.undeclared import unknown_object
from clamp_planner.search.ground_problem import GroundProblem

_ACTS_ON_TRIGGER = ("at-most-once", "sometime-before", "sometime-after", "always-within")
_DEADLINES_TRIED = 50
_MUST_BE_MET = ("always", "sometime", "within", "at end")


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong, or may be. Its `subject` is an action, predicate, rule, goal or object."""

    kind: Literal["never_fires", "never_achieved", "no_skill", "no_source", "undeclared"]
    subject: str
    message: str
    serious: bool = True
    """False for what may well be meant."""


def audit(
    domain: Domain, binding: Binding | None, rules: Sequence[Rule], problem: Problem | None
) -> list[Finding]:
    """Lists the faults of a domain and of its binding, if it has one.

    With a problem, the findings are about that problem, whose own rules must already include `rules`.
    Without one, they hold for any problem at all under the domain's rules and `rules`.
    """
    findings: list[Finding] = []
    if problem:
        findings += _ProblemAudit(*at_any_time(domain, problem)).findings()
    else:
        findings += _undeclared(domain, binding)
        findings += _in_general(domain, [*domain.rules, *rules], binding)
    if binding:
        findings += _of_binding(domain, binding)
    return findings


def _undeclared(domain: Domain, binding: Binding | None) -> Iterator[Finding]:
    """An object that is left to each problem is a fault only if it looks like a slip."""
    first_uses = {use.name: use for use in reversed(domain.undeclared)}
    for name, use in sorted(first_uses.items()):
        if not (binding and name in binding.objects):
            message = f"{use.place}: {unknown_object(use)}"
            yield Finding("undeclared", name, message, serious=bool(use.near_miss))


def _in_general(domain: Domain, rules: Sequence[Rule], binding: Binding | None) -> Iterator[Finding]:
    analysis = LiftedAnalysis(domain, rules)
    for name, why in analysis.dead_actions.items():
        yield Finding("never_fires", name, f"The action '{name}' can never fire: {why}.")
    for rule in rules:
        if finding := _rule_in_general(rule, analysis):
            yield finding
    for predicate in domain.predicates:
        adders = {name for name, action in domain.actions.items() if _adds(action, predicate)}
        if predicate in domain.derived or adders - analysis.dead_actions.keys():
            continue
        message = f"No action can achieve '{predicate}', so it holds only where it is given."
        needing = [name for name, action in domain.actions.items() if _needs(action, predicate)]
        source = binding and binding.predicates.get(predicate)
        if needing and not (source and source.perceived):
            message += f" Unless it does, these can never fire: {', '.join(needing)}."
        yield Finding("never_achieved", predicate, message, serious=bool(adders))


def _rule_in_general(rule: Rule, analysis: LiftedAnalysis) -> Finding | None:
    if why := analysis.why_impossible(rule.formulas[0], rule):
        if rule.operator in _MUST_BE_MET:
            return Finding("never_achieved", str(rule), f"The rule {rule} can never be met: {why}.")
        return Finding("never_fires", str(rule), f"The rule {rule} can never fire: {why}.")
    if len(rule.formulas) == 2 and (why := analysis.why_impossible(rule.formulas[1], rule)):
        return Finding("never_achieved", str(rule), f"The rule {rule} cannot be met once it fires: {why}.")
    return None


def _adds(action: Action, predicate: str) -> bool:
    return any(effect.adds and effect.atom.predicate == predicate for effect in action.effects)


def _needs(action: Action, predicate: str) -> bool:
    return any(
        isinstance(part, Atom) and part.predicate == predicate for part in conjuncts(action.precondition)
    )


class _ProblemAudit:
    """Grounds one problem, and asks what is impossible in it, with its rules and without."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        ground = GroundProblem(domain, problem)
        self._ground = ground
        self._broken = [monitor.rule for monitor in ground.monitors if monitor.memory is None]
        self._without_rules = Obstacles(ground.grounding, ground.without_rules, ground.bans)
        with_rules = Obstacles(ground.grounding, ground.space, ground.bans)
        # A rule that is broken at the start forbids everything, which would hide the other findings.
        self._with_rules = self._without_rules if self._broken else with_rules

    def findings(self) -> Iterator[Finding]:
        for rule in self._broken:
            yield Finding("never_achieved", str(rule), f"The rule {rule} is broken at the start.")
        yield from self._dead_actions()
        yield from self._unreached_predicates()
        yield from self._missed_deadlines()
        yield from self._impossible_goals()
        yield from self._unmet_rules()
        yield from self._idle_rules()

    def _dead_actions(self) -> Iterator[Finding]:
        usable = self._without_rules.actions_that_may_apply()
        allowed = self._with_rules.actions_that_may_apply()
        for name, action in self._domain.actions.items():
            if name in allowed:
                continue
            why = "the rules forbid it" if name in usable else self._without_rules.why_never(action)
            yield Finding("never_fires", name, f"The action '{name}' can never fire in this problem: {why}.")

    def _unreached_predicates(self) -> Iterator[Finding]:
        added = {effect.atom.predicate for effect in self._domain.effects if effect.adds}
        unreached = (self._domain.derived | added) - self._with_rules.predicates_that_may_hold()
        for predicate in sorted(unreached):
            yield Finding(
                "never_achieved", predicate, f"'{predicate}' can never be achieved in this problem."
            )

    def _missed_deadlines(self) -> Iterator[Finding]:
        monitors = self._ground.monitors
        pending = [monitor for monitor in monitors if monitor.rule.operator == "within" and monitor.memory]
        for monitor in pending[:_DEADLINES_TRIED]:
            rule = monitor.rule
            if not self._without_rules.is_possible(rule.formulas[0]):
                continue
            deadline = rule.steps or 0
            if self._ground.restricted_to([], [monitor]).fewest_steps > deadline:
                message = f"The rule {rule} can never be met: it takes more steps than that."
                yield Finding("never_achieved", str(rule), message)

    def _impossible_goals(self) -> Iterator[Finding]:
        for goal in self._ground.goals:
            if why := self._why_impossible(goal):
                yield Finding("never_achieved", str(goal), f"The goal {goal} can never be achieved: {why}.")

    def _unmet_rules(self) -> Iterator[Finding]:
        for monitor in self._ground.monitors:
            rule = monitor.rule
            if monitor.memory is None or rule.operator in ("always", "at-most-once"):
                continue
            if rule.operator in _ACTS_ON_TRIGGER and not self._with_rules.is_possible(rule.formulas[0]):
                continue
            if why := self._why_impossible(rule.formulas[-1]):
                once = "" if rule.operator in _MUST_BE_MET else " once it fires"
                yield Finding("never_achieved", str(rule), f"The rule {rule} can never be met{once}: {why}.")

    def _idle_rules(self) -> Iterator[Finding]:
        for rule in (*self._domain.rules, *self._problem.rules):
            if rule.operator not in _ACTS_ON_TRIGGER:
                continue
            trigger = Exists(rule.parameters, rule.formulas[0]) if rule.parameters else rule.formulas[0]
            if why := self._why_impossible(trigger):
                message = f"The rule {rule} can never fire in this problem: {why}."
                yield Finding("never_fires", str(rule), message)

    def _why_impossible(self, formula: Formula) -> str | None:
        if not self._without_rules.is_possible(formula):
            return self._without_rules.why_not(formula)
        if not self._with_rules.is_possible(formula):
            return "the rules forbid it"
        return None


def _of_binding(domain: Domain, binding: Binding) -> Iterator[Finding]:
    for name in domain.actions:
        if name not in binding.skills:
            message = f"The action '{name}' has no skill, so it can be planned but not executed."
            yield Finding("no_skill", name, message, serious=False)
    stated = {atom_of(fact).predicate for fact in binding.facts}
    with_source = {*binding.predicates, *stated, *domain.derived}
    read_by = {name: _predicates_read(action) for name, action in domain.actions.items()}
    for predicate in domain.predicates:
        readers = ", ".join(name for name, read in read_by.items() if predicate in read)
        if readers and predicate not in with_source:
            message = (
                f"The binding gives '{predicate}' no source, so from a camera these are refused: {readers}."
            )
            yield Finding("no_source", predicate, message)


def _predicates_read(action: Action) -> set[str]:
    conditions = [effect.condition for effect in action.effects]
    return {atom.predicate for atom, _ in literals(And((action.precondition, *conditions)))}
