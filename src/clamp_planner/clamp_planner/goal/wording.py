"""A goal and its rules in plain words, for a person to check."""

from collections.abc import Sequence

from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular
from clamp_planner.pddl.model import (
    And,
    Atom,
    Comparison,
    Exists,
    Expression,
    Forall,
    Formula,
    Not,
    Or,
    Rule,
    text_of,
)

_MOST_ALTERNATIVES = 5
_COMPARISONS = {"<": "less than", "<=": "at most", "=": "exactly", ">=": "at least", ">": "more than"}
_RULES = {
    "always": "At all times, {0}.",
    "sometime": "At some time, {0}.",
    "at end": "At the end, {0}.",
    "at-most-once": "It never comes about anew that {0}.",
    "sometime-before": "Only after {1} may it be that {0}.",
    "sometime-after": "Whenever {0}, then later {1}.",
}


def in_words(parts: Sequence[Formula], rules: Sequence[Rule], vocabulary: Vocabulary) -> str:
    words = _Words(vocabulary)
    sentences = [f"Make sure that {_listed([words.of(part) for part in parts])}."] if parts else []
    for rule in rules:
        form = None if rule.parameters else _RULES.get(rule.operator)
        sentences.append(form.format(*map(words.of, rule.formulas)) if form else f"Keep the rule {rule}.")
    return " ".join(sentences)


class _Words:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def of(self, formula: Formula) -> str:
        if isinstance(formula, Atom):
            return self._fact(formula, "is")
        if isinstance(formula, Comparison):
            left, right = map(_amount, (formula.left, formula.right))
            return f"{left} is {_COMPARISONS[formula.operator]} {right}"
        if isinstance(formula, Not):
            part = formula.part
            return (
                self._fact(part, "is not") if isinstance(part, Atom) else f"it is not so that {self.of(part)}"
            )
        if isinstance(formula, And):
            return " and ".join(map(self.of, formula.parts)) or "anything holds"
        if isinstance(formula, Or):
            shown = [self.of(part) for part in formula.parts[:_MOST_ALTERNATIVES]]
            if more := len(formula.parts) - len(shown):
                shown.append(f"one of {more} more such ways holds")
            return f"either {', or '.join(shown)}"
        assert isinstance(formula, Exists | Forall)
        things = " and ".join(f"{' or '.join(each.types)} {each.name}" for each in formula.parameters)
        return f"for {'some' if isinstance(formula, Exists) else 'every'} {things}, {self.of(formula.body)}"

    def _fact(self, atom: Atom, verb: str) -> str:
        names = [name if name.startswith("?") else f"the {_spaced(name)}" for name in atom.arguments]
        if names and singular(names[0]) != names[0]:
            verb = verb.replace("is", "are")
        predicate = _spaced(atom.predicate).removeprefix("is ")
        if len(names) == 1:
            state = {"holding": "held", "on table": "on the table", "touches": "touched"}.get(
                predicate, predicate
            )
            return f"{names[0]} {verb} {state}"
        if len(names) == 2:
            for preposition in ("in", "on", "at", "next to", "left of", "right of", "in front of", "behind"):
                for sense in self._vocabulary.relations(preposition):
                    if sense.predicate == atom.predicate:
                        thing, place = names[::-1] if sense.reversed else names
                        return f"{thing} {verb} {preposition} {place}"
        if any(sense.predicate == atom.predicate for sense in self._vocabulary.relations("between")):
            return f"{names[0]} {verb} between {names[1]} and {names[2]}"
        return f"'{predicate}' {verb} true{' of ' if names else ''}{' and '.join(names)}"


def _amount(expression: Expression) -> str:
    if not isinstance(expression, Atom):
        return text_of(expression)
    owners = " and ".join(
        name if name.startswith("?") else f"the {_spaced(name)}" for name in expression.arguments
    )
    return f"the {_spaced(expression.predicate)}{' of ' if owners else ''}{owners}"


def _spaced(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


def _listed(parts: Sequence[str]) -> str:
    *earlier, last = parts
    return f"{', '.join(earlier)}, and {last}" if earlier else last
