"""The rules that "keep", "then" and "don't" stand for."""

from collections.abc import Collection, Iterator, Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.formula import formulas_of, joined
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.goal.stages import StagedClause, lasting_formulas
from clamp_planner.goal.supports import placing_senses, resting_senses, supports_in, with_supports
from clamp_planner.pddl.model import And, Atom, Formula, Not, Or, Problem, Rule
from clamp_planner.pddl.semantics import Semantics


class RuleWriter:
    """Which rule the words stand for depends on what holds already in the problem's first state."""

    def __init__(self, vocabulary: Vocabulary, problem: Problem, fixtures: Collection[str]) -> None:
        self._vocabulary = vocabulary
        self._domain = vocabulary.domain
        self._problem = problem
        self._fixtures = fixtures
        self._world = Semantics(self._domain, problem)
        self._now = self._world.with_derived(problem.init)
        self._supports = supports_in(problem.init, resting_senses(vocabulary))

    def for_keeping(self, staged: Sequence[StagedClause]) -> Iterator[Rule]:
        """What the first stage says to keep, and is so already, must stay so all along."""
        for each in staged:
            if each.clause.parsed.keeps and each.lasts and each.stage == staged[0].stage:
                for part in formulas_of([each.clause]):
                    if self._holds(part):
                        yield Rule("always", (part,))

    def for_passing(self, staged: Sequence[StagedClause]) -> Iterator[Rule]:
        """What is undone later must still come about at some time."""
        for index, each in enumerate(staged):
            if each.lasts:
                continue
            pending = [part for part in formulas_of([each.clause]) if not self._holds(part)]
            if not pending:
                before = [other for other in staged[:index] if other.clause.parsed is not each.clause.parsed]
                self._require_not_restored(each.clause, before)
            for part in pending:
                yield Rule("sometime", (part,))

    def for_order(self, staged: Sequence[StagedClause]) -> Iterator[Rule]:
        """No part of a stage may come about before the earlier stages have."""
        stages = sorted({each.stage for each in staged})
        for stage in stages[1:]:
            earlier = [each for each in staged if each.stage < stage]
            current = [each for each in staged if each.stage == stage]
            yield from self._for_stage(stage, earlier, current)

    def for_prohibition(self, clause: ResolvedClause) -> Iterator[Rule]:
        outcomes = self._forbidden_outcomes(clause)
        if clause.subject.choose:
            raise RefusalError(f"I cannot tell which thing '{clause.parsed.text}' forbids. Name it.")
        for outcome in outcomes:
            if self._holds(outcome):
                # What is so already may stay so, but must not be brought about anew.
                yield Rule("at-most-once", (outcome,))
            else:
                yield Rule("always", (_negated(outcome),))

    def _for_stage(
        self, stage: int, earlier: Sequence[StagedClause], current: Sequence[StagedClause]
    ) -> Iterator[Rule]:
        lasting = lasting_formulas(earlier)
        passing: list[Formula] = []
        for each in earlier:
            # What this very stage undoes is left out: things picked up together are put down one at a time.
            if not each.lasts and each.undone_in != stage:
                passing += formulas_of([each.clause])
        asked = formulas_of([each.clause for each in current])
        pending = [part for part in asked if not (self._holds(part) or part in lasting)]
        repeated = [part for part in pending if part in passing]
        if repeated:
            raise RefusalError(f"The instruction asks for {repeated[0]} twice over. Split the task.")
        if pending:
            prerequisites = [joined(And, lasting), *passing] if lasting else passing
            for prerequisite in prerequisites:
                yield Rule("sometime-before", (joined(Or, pending), prerequisite))
        for part in lasting_formulas(current):
            if self._holds(part) and lasting:
                # It holds already. If it is undone, it is restored only after the earlier stages.
                yield Rule("sometime-after", (_negated(part), And((*lasting, _negated(part)))))

    def _forbidden_outcomes(self, clause: ResolvedClause) -> Sequence[Formula]:
        if not clause.parsed.contact:
            direct = formulas_of([clause])
            return [*direct, *(way for outcome in direct for way in self._ways_of_bringing(outcome))]
        names = [thing.name for thing in clause.subject.things]
        held = self._vocabulary.held_predicates()
        if clause.parsed.contact == "move" and held:
            return self._ways_of_moving(names, held[0])
        touching = [Atom(self._domain.touches, (name,)) for name in names]
        if not held:
            return touching
        # To carry a bowl disturbs what is in it, but a drawer may still be opened to get at something else.
        carrying = [way for way in self._ways_of_moving(names, held[0]) if way.predicate == held[0]]
        return [*touching, *(way for way in carrying if way.arguments[0] not in names)]

    def _ways_of_moving(self, names: Sequence[str], held: str) -> list[Atom]:
        """`held` is the predicate that is true of a thing in the hand."""
        [movable] = self._domain.predicates[held]
        ways = []
        for name in with_supports(names, self._supports):
            # A drawer is never held, but it moves, and so does what lies in it.
            if name in self._fixtures:
                ways.append(Atom(self._domain.touches, (name,)))
            elif self._domain.accepts(movable, self._problem.objects[name]):
                ways.append(Atom(held, (name,)))
        return ways

    def _ways_of_bringing(self, outcome: Formula) -> list[Formula]:
        """A thing also gets to a place by lying in something that is put there."""
        if not isinstance(outcome, Atom):
            return []
        ways: list[Formula] = []
        for sense in placing_senses(self._vocabulary):
            for name, [place] in supports_in([outcome], [sense]).items():
                movable = self._vocabulary.signature(sense).subject
                chain = with_supports([name], self._supports)
                for depth, carrier in enumerate(chain[1:], 1):
                    if carrier == place:
                        break
                    if self._domain.accepts(movable, self._problem.objects[carrier]):
                        ways.append(And((*self._resting_facts(chain[:depth]), sense.atom(carrier, place))))
        return ways

    def _resting_facts(self, names: Sequence[str]) -> list[Atom]:
        """The facts that say what these things lie in or on at first."""
        facts = []
        for name in names:
            for support in self._supports.get(name, ()):
                facts += [sense.atom(name, support) for sense in resting_senses(self._vocabulary)]
        return [fact for fact in facts if fact in self._problem.init]

    def _require_not_restored(self, passing: ResolvedClause, before: Sequence[StagedClause]) -> None:
        """In "fill the shut box, close it, then open it", no rule tells the second closing from the first."""
        for each in before:
            if all(self._holds(part) for part in formulas_of([each.clause])):
                continue
            names = [thing.name for argument in each.clause.arguments for thing in argument.things]
            involved = with_supports(names, self._supports)
            if any(thing.name in involved for thing in passing.subject.things):
                raise RefusalError(
                    f"'{passing.parsed.text}' is so now, and would be undone, restored and undone again. "
                    "Split the task."
                )

    def _holds(self, formula: Formula) -> bool:
        return self._world.holds(formula, self._now, {})


def _negated(formula: Formula) -> Formula:
    return formula.part if isinstance(formula, Not) else Not(formula)
