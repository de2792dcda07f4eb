"""What in a domain, its rules and its binding can never fire, never be achieved, or has no skill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from clamp_planner.binding.schema import Binding
from clamp_planner.explain.obstacles import Obstacles
from clamp_planner.explain.unground import Unground
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import And, Atom, Domain, Exists, Formula, Problem, Rule, conjuncts, literals
from clamp_planner.pddl.undeclared import unknown_object
from clamp_planner.search.question import Question

_ACTS_ON_TRIGGER = ("at-most-once", "sometime-before", "sometime-after", "always-within")
_DEADLINES_TRIED = 50
_DEMANDING = ("always", "sometime", "within", "at end")


@dataclass(frozen=True)
class Finding:
    kind: Literal["never_fires", "never_achieved", "no_skill", "no_source", "undeclared"]
    subject: str
    message: str
    serious: bool = True
    """False for what may well be meant."""


def audit(
    domain: Domain, binding: Binding | None, rules: Sequence[Rule], problem: Problem | None
) -> list[Finding]:
    """With a problem, whose own rules these already are; without, for any problem at all."""
    findings = _in_problem(domain, problem) if problem else _in_general(domain, [*domain.rules, *rules])
    undeclared = () if problem else _undeclared(domain, binding)
    return [*undeclared, *findings, *(_of_binding(domain, binding) if binding else ())]


def _undeclared(domain: Domain, binding: Binding | None) -> Iterator[Finding]:
    """An object that is left to each problem is a fault only if it looks like a slip."""
    uses = {use.name: use for use in reversed(domain.undeclared)}
    for name, use in sorted(uses.items()):
        if not (binding and name in binding.objects):
            yield Finding(
                "undeclared", name, f"{use.place}: {unknown_object(use)}", serious=bool(use.near_miss)
            )


def _in_general(domain: Domain, rules: Sequence[Rule]) -> Iterator[Finding]:
    analysis = Unground(domain, rules)
    for name, why in analysis.dead_actions.items():
        yield Finding("never_fires", name, f"The action '{name}' can never fire: {why}.")
    for rule in rules:
        if rule.operator in _DEMANDING and (why := analysis.why_impossible(rule.formulas[0], rule)):
            yield Finding("never_achieved", str(rule), f"The rule {rule} can never be met: {why}.")
        elif rule.operator in _ACTS_ON_TRIGGER and (why := analysis.why_impossible(rule.formulas[0], rule)):
            yield Finding("never_fires", str(rule), f"The rule {rule} can never fire: {why}.")
        elif len(rule.formulas) == 2 and (why := analysis.why_impossible(rule.formulas[1], rule)):
            yield Finding("never_achieved", str(rule), f"The rule {rule} cannot be met once it fires: {why}.")
    for predicate in domain.predicates:
        adders = [
            n
            for n, a in domain.actions.items()
            if any(e.adds and e.atom.predicate == predicate for e in a.effects)
        ]
        if predicate not in domain.derived and set(adders) <= analysis.dead_actions.keys():
            needing = [
                name
                for name, action in domain.actions.items()
                if any(
                    isinstance(part, Atom) and part.predicate == predicate
                    for part in conjuncts(action.precondition)
                )
            ]
            users = f" Unless it does, these can never fire: {', '.join(needing)}." if needing else ""
            message = f"No action can achieve '{predicate}', so it holds only where it is given.{users}"
            yield Finding("never_achieved", predicate, message, serious=bool(adders))


def _in_problem(domain: Domain, problem: Problem) -> Iterator[Finding]:
    question = Question(domain, problem)
    without_rules, ruled = (
        Obstacles(question.grounding, s, question.bans) for s in (question.without_rules, question.whole)
    )

    def why_impossible(formula: Formula) -> str:
        if not without_rules.is_possible(formula):
            return without_rules.why_not(formula)
        return "" if ruled.is_possible(formula) else "the rules forbid it"

    for monitor in (monitor for monitor in question.monitors if monitor.memory is None):
        yield Finding("never_achieved", str(monitor.rule), f"The rule {monitor.rule} is broken at the start.")
        ruled = without_rules
    usable, allowed = without_rules.actions_that_may_apply(), ruled.actions_that_may_apply()
    for name, action in domain.actions.items():
        if name not in allowed:
            why = "the rules forbid it" if name in usable else without_rules.why_never(action)
            yield Finding("never_fires", name, f"The action '{name}' can never fire in this problem: {why}.")
    added = domain.derived | {e.atom.predicate for a in domain.actions.values() for e in a.effects if e.adds}
    for predicate in sorted(added - ruled.predicates_that_may_hold()):
        yield Finding("never_achieved", predicate, f"'{predicate}' can never be achieved in this problem.")
    for monitor in [m for m in question.monitors if m.rule.operator == "within" and m.memory][
        :_DEADLINES_TRIED
    ]:
        if without_rules.is_possible(monitor.rule.formulas[0]) and question.keeping(
            [], [monitor]
        ).fewest_steps > (monitor.rule.steps or 0):
            message = f"The rule {monitor.rule} can never be met: it takes more steps than that."
            yield Finding("never_achieved", str(monitor.rule), message)
    for goal in question.goals:
        if why := why_impossible(goal):
            yield Finding("never_achieved", str(goal), f"The goal {goal} can never be achieved: {why}.")
    for rule in (m.rule for m in question.monitors if m.memory is not None and m.rule.operator != "always"):
        fires = rule.operator in _DEMANDING or ruled.is_possible(rule.formulas[0])
        if fires and rule.operator != "at-most-once" and (why := why_impossible(rule.formulas[-1])):
            once = "" if rule.operator in _DEMANDING else " once it fires"
            yield Finding("never_achieved", str(rule), f"The rule {rule} can never be met{once}: {why}.")
    for rule in (*domain.rules, *problem.rules):
        trigger = Exists(rule.parameters, rule.formulas[0]) if rule.parameters else rule.formulas[0]
        if rule.operator in _ACTS_ON_TRIGGER and (why := why_impossible(trigger)):
            yield Finding("never_fires", str(rule), f"The rule {rule} can never fire in this problem: {why}.")


def _of_binding(domain: Domain, binding: Binding) -> Iterator[Finding]:
    for name in (name for name in domain.actions if name not in binding.skills):
        message = f"The action '{name}' has no skill, so it can be planned but not executed."
        yield Finding("no_skill", name, message, serious=False)
    stated = {atom_of(fact).predicate for fact in binding.facts}
    readers: dict[str, dict[str, None]] = defaultdict(dict)
    for name, action in domain.actions.items():
        for atom, _ in literals(And((action.precondition, *(e.condition for e in action.effects)))):
            readers[atom.predicate][name] = None
    for predicate in domain.predicates:
        if predicate in readers and predicate not in (*binding.predicates, *stated, *domain.derived):
            users = ", ".join(readers[predicate])
            message = (
                f"The binding gives '{predicate}' no source, so from a camera these are refused: {users}."
            )
            yield Finding("no_source", predicate, message)
