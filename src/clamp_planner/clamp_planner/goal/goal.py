"""From resolved demands to a goal, and to the rules that order and prohibitions stand for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.formula import formulas_of
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.resolve import ResolvedClause
from clamp_planner.pddl.model import And, Atom, Domain, Formula, Not, Or, Problem, Rule
from clamp_planner.pddl.semantics import Semantics

Holds = Callable[[Formula], bool]


@dataclass(frozen=True)
class Goal:
    parts: tuple[Formula, ...]
    rules: tuple[Rule, ...] = ()


def goal_of(
    demands: Sequence[ResolvedClause],
    vocabulary: Vocabulary,
    problem: Problem,
    fixtures: Collection[str] = (),
) -> Goal:
    domain = vocabulary.domain
    spared = {thing.name for d in demands if d.wish.contact for thing in d.subject.things}
    wanted = sorted(
        (_sparing(d, spared) for d in demands if not d.wish.forbidden), key=lambda d: d.wish.stage
    )
    # The open of "open the box, ... and close it" is needed on the way, and not at the end.
    undone_in = {
        id(demand): later.wish.stage
        for index, demand in enumerate(wanted)
        for later in reversed(wanted[index + 1 :])
        if _undoes(later, demand, domain) or _moves_on(later, demand, vocabulary)
    }
    parts = formulas_of([demand for demand in wanted if id(demand) not in undone_in])
    stages = {demand.wish.stage for demand in wanted}
    if not (undone_in or len(stages) > 1 or any(d.wish.forbidden or d.wish.keeps for d in demands)):
        return Goal(parts)
    world = Semantics(domain, problem)
    now = world.with_derived(problem.init)

    def holds(formula: Formula) -> bool:
        return world.holds(formula, now, {})

    passing = (part for demand in wanted if id(demand) in undone_in for part in formulas_of([demand]))
    kept = (d for d in wanted if d.wish.keeps and d.wish.stage == min(stages) and id(d) not in undone_in)
    rules = [
        *(Rule("always", (part,)) for demand in kept for part in formulas_of([demand]) if holds(part)),
        *(Rule("sometime", (part,)) for part in passing if not holds(part)),
        *_order(wanted, undone_in, holds),
        *(
            rule
            for d in demands
            if d.wish.forbidden
            for rule in _prohibition(d, vocabulary, problem, holds, fixtures)
        ),
    ]
    return Goal(parts, tuple(dict.fromkeys(rules)))


def _sparing(demand: ResolvedClause, spared: Collection[str]) -> ResolvedClause:
    """With "but leave the knife alone", everything does not include the knife."""
    subject = demand.subject
    things = tuple(thing for thing in subject.things if thing.name not in spared)
    if not subject.sweeping or len(things) in (0, len(subject.things)):
        return demand
    fewer = replace(subject, things=things)
    return replace(
        demand, subject=fewer, arguments=tuple(fewer if r is subject else r for r in demand.arguments)
    )


def _order(wanted: Sequence[ResolvedClause], undone_in: dict[int, int], holds: Holds) -> Iterator[Rule]:
    for stage in sorted({demand.wish.stage for demand in wanted})[1:]:
        earlier = [demand for demand in wanted if demand.wish.stage < stage]
        lasting = formulas_of([demand for demand in earlier if id(demand) not in undone_in])
        # Things picked up together may be put down one at a time.
        passing = [p for d in earlier if undone_in.get(id(d), stage) != stage for p in formulas_of([d])]
        current = [demand for demand in wanted if demand.wish.stage == stage]
        if pending := tuple(part for part in formulas_of(current) if not holds(part)):
            for repeated in set(pending).intersection(passing):
                raise RefusalError(f"The instruction asks for {repeated} twice over. Split the task.")
            for first in (*([_joined(And, lasting)] if lasting else []), *passing):
                yield Rule("sometime-before", (_joined(Or, pending), first))
        for part in formulas_of([demand for demand in current if id(demand) not in undone_in]):
            if holds(part) and lasting:
                # It holds already. If it is undone, it is restored only after the earlier stages.
                yield Rule("sometime-after", (_negated(part), And((*lasting, _negated(part)))))


def _prohibition(
    demand: ResolvedClause, vocabulary: Vocabulary, problem: Problem, holds: Holds, fixtures: Collection[str]
) -> Iterator[Rule]:
    domain, names = vocabulary.domain, [thing.name for thing in demand.subject.things]
    held = next((state.predicate for state in vocabulary.states("hold") if state.value), None)
    outcomes: Sequence[Formula]
    if not demand.wish.contact:
        outcomes = formulas_of([demand])
    elif demand.wish.contact == "move" and held:
        [movable] = domain.predicates[held]
        carriers = _with_supports(names, vocabulary, problem)
        # A drawer is never held, but it moves, and so does what lies in it.
        outcomes = [
            Atom(domain.touches if name in fixtures else held, (name,))
            for name in carriers
            if name in fixtures or domain.accepts(movable, problem.objects[name])
        ]
    else:
        outcomes = [Atom(domain.touches, (name,)) for name in names]
    if demand.subject.choose:
        raise RefusalError(f"I cannot tell which thing '{demand.wish.text}' forbids. Name it.")
    for outcome in outcomes:
        # What is so already may stay so, but must not be brought about anew.
        yield Rule("at-most-once", (outcome,)) if holds(outcome) else Rule("always", (_negated(outcome),))


def _with_supports(names: Sequence[str], vocabulary: Vocabulary, problem: Problem) -> list[str]:
    """A thing also moves with whatever it is in or on."""
    senses = [sense for word in ("in", "on") for sense in vocabulary.relations(word)]
    resting = [
        atom.arguments[:: -1 if sense.reversed else 1]
        for atom in sorted(problem.init)
        for sense in senses
        if atom.predicate == sense.predicate
    ]
    found = list(names)
    for name in found:
        found += [support for thing, support in resting if thing == name and support not in found]
    return found


def _joined(kind: type[And | Or], parts: tuple[Formula, ...]) -> Formula:
    return parts[0] if len(parts) == 1 else kind(parts)


def _negated(formula: Formula) -> Formula:
    return formula.part if isinstance(formula, Not) else Not(formula)


def _undoes(later: ResolvedClause, earlier: ResolvedClause, domain: Domain) -> bool:
    """Whether an action brings about the later by ending the earlier, for the same thing."""
    if len(earlier.arguments) != 1 or earlier.wish is later.wish:
        return False
    if not set(earlier.subject.things) <= set(later.subject.things):
        return False
    if earlier.predicate == later.predicate or not earlier.value:
        return earlier.predicate == later.predicate and earlier.value != later.value
    position = later.arguments.index(later.subject)
    return any(
        not lost.adds and lost.atom == Atom(earlier.predicate, (gained.atom.arguments[position],))
        for action in domain.actions.values()
        for gained in action.effects
        if gained.adds and gained.atom.predicate == later.predicate
        for lost in action.effects
    )


def _moves_on(later: ResolvedClause, earlier: ResolvedClause, vocabulary: Vocabulary) -> bool:
    """Whether a later stage takes a thing away from where the earlier demand put it."""
    places = {sense.predicate for sense in vocabulary.relations("to")}
    held = {state.predicate for state in vocabulary.states("hold") if state.value}
    elsewhere = places | held | {state.predicate for state in vocabulary.states("on", "table")}
    return (
        later.wish.stage > earlier.wish.stage
        and earlier.predicate in places
        and later.predicate in elsewhere
        and not (earlier.subject.choose or later.subject.choose)
        and set(earlier.subject.things) <= set(later.subject.things)
        and formulas_of([earlier]) != formulas_of([later])
        and any(
            {(earlier.predicate, False), (gained, True)}
            <= {(e.atom.predicate, e.adds) for e in action.effects}
            for action in vocabulary.domain.actions.values()
            for gained in (*held, later.predicate)
        )
    )
