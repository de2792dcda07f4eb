"""Finds the atoms and action arguments that could ever occur if nothing were deleted."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from clamp_core.errors import InputError
from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import EQUALS, Action, Atom, Domain, Effect, Problem, conjuncts
from clamp_planner.task.condition import ALWAYS, NEVER, Condition
from clamp_planner.task.instantiate import Instantiator, Values

MAX_GROUND_ACTIONS = 300_000
# Argument lists may be tried and then fail a static test; this bounds that work too.
_MAX_TRIED = 5 * MAX_GROUND_ACTIONS


class Reachable:
    """Joins each new atom with those before it, so no combination of arguments is built twice."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._init = problem.init
        self._changing = domain.derived | {
            e.atom.predicate for a in domain.actions.values() for e in a.effects
        }
        self._instantiator = Instantiator(domain, problem, self._possible)
        self._index: dict[tuple[str, int, str], list[Atom]] = defaultdict(list)
        self._queue = deque(sorted(problem.init))
        self._tried: set[tuple[int, tuple[str, ...]]] = set()
        self.atoms = dict.fromkeys(self._queue)
        self.arguments: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        """By action name."""
        self._count = 0
        self._explore([*domain.actions.values(), *_axioms_as_actions(domain)])

    def _explore(self, actions: Sequence[Action]) -> None:
        triggers: dict[str, list[tuple[Action, Atom, list[Atom]]]] = defaultdict(list)
        for action in actions:
            needs = [
                c for c in conjuncts(action.precondition) if isinstance(c, Atom) and c.predicate != EQUALS
            ]
            for position, pattern in enumerate(needs):
                triggers[pattern.predicate].append(
                    (action, pattern, needs[:position] + needs[position + 1 :])
                )
            if not needs:
                self._fire(action, {})
        while self._queue:
            atom = self._queue.popleft()
            for position, name in [(-1, ""), *enumerate(atom.arguments)]:
                self._index[atom.predicate, position, name].append(atom)
            for action, pattern, others in triggers[atom.predicate]:
                if (values := _matched(pattern, atom, {})) is not None:
                    for joined in self._joined(others, values):
                        self._fire(action, joined)

    def _joined(self, patterns: Sequence[Atom], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        matches = [self._candidates(pattern, values) for pattern in patterns]
        fewest = min(range(len(patterns)), key=lambda i: len(matches[i]))
        rest = [*patterns[:fewest], *patterns[fewest + 1 :]]
        for atom in matches[fewest]:
            if (extended := _matched(patterns[fewest], atom, values)) is not None:
                yield from self._joined(rest, extended)

    def _candidates(self, pattern: Atom, values: Values) -> list[Atom]:
        fixed = [(i, term) for i, term in enumerate(pattern.bound(values).arguments) if term[0] != "?"]
        return min((self._index[pattern.predicate, i, term] for i, term in fixed or [(-1, "")]), key=len)

    def _fire(self, action: Action, partial: Values) -> None:
        ground = self._instantiator
        if any(p.name in partial and partial[p.name] not in ground.objects(p) for p in action.parameters):
            return
        for values in ground.cases([p for p in action.parameters if p.name not in partial], partial):
            checkpoint()
            arguments = tuple([values[p.name] for p in action.parameters])
            if (id(action), arguments) in self._tried:
                continue
            self._tried.add((id(action), arguments))
            if self._count > MAX_GROUND_ACTIONS or len(self._tried) > _MAX_TRIED:
                raise InputError(
                    f"The task is past the limit of {MAX_GROUND_ACTIONS} actions (at '{action.name}'). "
                    "Use fewer objects or narrower types."
                )
            if ground.condition(action.precondition, values) is not NEVER:
                self._count += 1
                self.arguments[action.name].append(arguments)
                self._add_effects(action, values)

    def _add_effects(self, action: Action, values: Values) -> None:
        for effect in (effect for effect in action.effects if effect.adds):
            for case in self._instantiator.cases(effect.parameters, values):
                atom = effect.atom.bound(case)
                if (
                    atom not in self.atoms
                    and self._instantiator.condition(effect.condition, case) is not NEVER
                ):
                    self.atoms[atom] = None
                    self._queue.append(atom)

    def _possible(self, atom: Atom, value: bool) -> Condition:
        return ALWAYS if atom.predicate in self._changing or (atom in self._init) == value else NEVER


def _axioms_as_actions(domain: Domain) -> Iterator[Action]:
    for axiom in domain.axioms:
        head = Atom(axiom.predicate, tuple(parameter.name for parameter in axiom.parameters))
        yield Action(f":derived {axiom.predicate}", axiom.parameters, axiom.body, (Effect(head, True),))


def _matched(pattern: Atom, atom: Atom, values: Values) -> Values | None:
    extended = dict(values)
    for term, name in zip(pattern.arguments, atom.arguments, strict=True):
        if (extended.setdefault(term, name) if term[0] == "?" else term) != name:
            return None
    return extended
