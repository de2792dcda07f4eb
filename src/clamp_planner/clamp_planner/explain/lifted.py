"""What is impossible whatever the objects and the first state are."""

from collections.abc import Iterator, Sequence

from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import (
    EQUALS,
    FALSE,
    ROOT_TYPE,
    Action,
    And,
    Atom,
    Domain,
    Formula,
    Not,
    Or,
    Parameter,
    Rule,
)

_Literal = tuple[Atom, bool]


class LiftedAnalysis:
    """Looks only at the literals that a formula requires outright, so it finds no false faults."""

    def __init__(self, domain: Domain, rules: Sequence[Rule]) -> None:
        self._domain = domain
        self._invariants = [
            (rule, literal)
            for rule in rules
            if rule.operator == "always"
            for literal in _required(rule.formulas[0])
        ]
        self.dead_actions: dict[str, str] = {}
        """The actions that can never fire, each with the reason."""
        for name, action in domain.actions.items():
            event = Atom(domain.event_of(name), tuple(parameter.name for parameter in action.parameters))
            why = self_defeat(action) or self.why_impossible(
                action.precondition, parameters=action.parameters
            )
            if why is None:
                why = self.why_impossible(event, parameters=action.parameters)
            if why is not None:
                self.dead_actions[name] = why

    def why_impossible(
        self, formula: Formula, within: Rule | None = None, parameters: Sequence[Parameter] = ()
    ) -> str | None:
        """Why the formula can never hold, or None if it may.

        Its variables are those of the rule that it stands `within`, or else the `parameters`.
        """
        checkpoint()
        declared = within.parameters if within else parameters
        variables = {parameter.name: parameter for parameter in declared}
        dead = {self._domain.event_of(name): name for name in self.dead_actions}
        required = list(_required(formula))
        for atom, value in required:
            shown = atom if value else Not(atom)
            if (atom, not value) in required:
                return f"it needs both {atom} and {Not(atom)}"
            if atom.predicate == EQUALS and not value and atom.arguments[0] == atom.arguments[1]:
                return f"it needs {shown}"
            if value and atom.predicate in dead:
                return f"it needs '{dead[atom.predicate]}', which can never fire"
            for rule, (pattern, kept) in self._invariants:
                if rule is not within and kept != value and self._covers(rule, pattern, atom, variables):
                    return f"it needs {shown}, which {rule} forbids"
        return None

    def _covers(self, rule: Rule, pattern: Atom, atom: Atom, variables: dict[str, Parameter]) -> bool:
        """Whether every instance of the atom is one of the rule's pattern."""
        if pattern.predicate != atom.predicate:
            return False
        if any(parameter.name not in pattern.arguments for parameter in rule.parameters):
            return False
        values = dict(zip(pattern.arguments, atom.arguments, strict=True))
        quantified = {p.name: values[p.name] for p in rule.parameters}
        return pattern.bound(quantified) == atom and all(
            self._domain.accepts(p, kind)
            for p in rule.parameters
            for kind in self._types(quantified[p.name], variables)
        )

    def _types(self, term: str, variables: dict[str, Parameter]) -> Sequence[str]:
        return variables[term].types if term in variables else [self._domain.constants.get(term, ROOT_TYPE)]


def self_defeat(action: Action) -> str | None:
    """Why a durative action can never run alone, if its own start is to blame."""
    if action.span is None or action.precondition != FALSE:
        return None
    changes = {(effect.atom, not effect.adds) for effect in action.span.start.effects}
    needs = _required(And((action.span.invariant, action.span.end.precondition)))
    undone = (atom if value else Not(atom) for atom, value in needs if (atom, value) in changes)
    return next((f"its start undoes {literal}, which it needs until its end" for literal in undone), None)


def _required(formula: Formula, positive: bool = True) -> Iterator[_Literal]:
    """The literals that hold wherever the formula does, each as an atom and its value."""
    if isinstance(formula, Atom):
        yield formula, positive
    elif isinstance(formula, Not):
        yield from _required(formula.part, not positive)
    elif isinstance(formula, And | Or):
        needs_all = isinstance(formula, And) == positive
        if needs_all or len(formula.parts) == 1:
            for part in formula.parts:
                yield from _required(part, positive)
