"""The delete relaxation, which gives a proof of dead ends, h-max and the FF heuristic's relaxed plan."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import Atom
from clamp_planner.search.exploration import GIVEN, UNREACHED, Explorers, RelaxedReach, RelaxedRule
from clamp_planner.task.condition import Condition, GroundLiteral, State
from clamp_planner.task.monitors import BROKEN, Monitors
from clamp_planner.task.numbers import FIRST_VALUATION, NEVER_ENOUGH, Move, move_of
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_MOVERS_COMPARED = 30


class Estimate(NamedTuple):
    plan: list[Operator]
    """Reaches the goal if nothing is ever deleted; in the order in which its steps become possible.

    The steps that a deadline calls for come first.
    """
    lower_bound: int
    """No real plan has fewer steps (h-max)."""


class Relaxation:
    """A graph whose nodes are true facts, false facts, disjunctions, and the ways in which numbers move."""

    def __init__(self, task: Task) -> None:
        self._node_count = len(task.facts)
        self._rules: list[RelaxedRule] = []
        self._false_nodes: dict[int, int] = {}
        self._choice_nodes: dict[tuple[Condition, ...], int] = {}
        self._move_nodes: dict[Move, int] = {}
        self._movers: dict[Atom, list[Operator]] = defaultdict(list)
        self._compared: dict[int, int] = {}
        """The comparison's fact, for the node of each that is true or false."""
        self._start = self._new_node()
        self._task = task
        self._build(task)
        self._explorers = Explorers(self._rules, self._node_count)

    def estimate(self, state: State, goal: Condition) -> Estimate | None:
        """None proves that the goal cannot be reached. `goal` must be made of parts of the task's goal."""
        checkpoint()
        if state == BROKEN:
            return None
        monitors = self._task.monitors
        deadlines = monitors.deadlines(state) if monitors else []
        # An owed response is given where its monitor's flag is false.
        responses = [self._false_nodes[flag] for _, flag in deadlines]
        targets = self._nodes(goal)
        reach = self._explore(state, {*targets, *responses})
        if any(reach.supporter[node] == UNREACHED for node in targets):
            return None
        for (steps_left, _), node in zip(deadlines, responses, strict=True):
            if reach.supporter[node] == UNREACHED or reach.depth[node] > steps_left:
                return None
        stages = [[node] for node in responses]
        stages.append(list(targets))
        h_max = max([reach.depth[node] for node in targets], default=0)
        return Estimate(self._relaxed_plan(reach, stages, state), h_max)

    def possible(self) -> tuple[set[GroundLiteral], list[Operator]]:
        """Returns the literals that may ever hold, and the operators that may ever apply."""
        task = self._task
        supporter, _ = self._explore(task.init, None)
        fired = [rule for rule in self._rules if all(supporter[node] != UNREACHED for node in rule.needs)]
        operators = list(dict.fromkeys(rule.operator for rule in fired if rule.operator))
        deleted = task.derived.union(*(op.may_delete for op in operators))

        def may_be_false(fact: int) -> bool:
            if fact not in task.init:
                return True
            if fact in self._false_nodes:
                return supporter[self._false_nodes[fact]] != UNREACHED
            return fact in deleted

        facts = range(len(task.facts))
        literals = {(fact, True) for fact in facts if supporter[fact] != UNREACHED}
        literals |= {(fact, False) for fact in facts if may_be_false(fact)}
        return literals, operators

    def _relaxed_plan(self, reach: RelaxedReach, stages: list[list[int]], state: State) -> list[Operator]:
        """Follows supporters back from each stage's nodes, and orders the stage's steps by their layer."""
        supporter, depth = reach
        rules = self._rules
        used = {GIVEN}
        ordered = []
        compared = self._compared
        repeats: dict[Operator, int] = {}
        for pending in stages:
            found = []
            while pending:
                node = pending.pop()
                rule = supporter[node]
                if (
                    node in compared
                    and rule != GIVEN
                    and not self._count_steps(node, supporter, state, repeats)
                ):
                    continue
                if rule not in used:
                    used.add(rule)
                    needs = rules[rule].needs
                    found.append((max([depth[node] for node in needs]), rule))
                    pending += needs
            ordered += sorted(found)
        operators = [rules[rule].operator for _, rule in ordered]
        plan = list(dict.fromkeys(filter(None, operators)))
        if not repeats:
            return plan
        plan = [*(operator for operator in repeats if operator not in plan), *plan]
        return [operator for operator in plan for _ in range(repeats.get(operator, 1))]

    def _count_steps(
        self, node: int, supporter: list[int], state: State, repeats: dict[Operator, int]
    ) -> bool:
        """Notes in `repeats` which operator meets the node's comparison, and in how many steps.

        Returns whether that is its supporter. If not, it is one that can be done at once.
        """
        numbers = self._task.numbers
        [move] = self._rules[supporter[node]].needs
        first = self._rules[supporter[move]].operator
        assert numbers and first, "only a step moves a number"
        fact = self._compared[node]
        best, fewest = first, numbers.repeats(fact, first, state)
        if fewest > 1:
            movers = (op for term in numbers.comparisons[fact].terms for op in self._movers[term])
            for operator in islice((op for op in movers if op.precondition.holds(state)), _MOVERS_COMPARED):
                if (steps := numbers.repeats(fact, operator, state)) < fewest:
                    best, fewest = operator, steps
        repeats[best] = max(repeats.get(best, 1), 1 if fewest == NEVER_ENOUGH else fewest)
        return best is first

    def _explore(self, state: State, wanted: Collection[int] | None) -> RelaxedReach:
        given = [self._start, *sorted(fact for fact in state if 0 <= fact < FIRST_VALUATION)]
        given += [node for fact, node in self._false_nodes.items() if fact not in state]
        explorer = (
            self._explorers.for_one_call if state == self._task.init else self._explorers.for_many_calls
        )
        return explorer(given, wanted)

    def _build(self, task: Task) -> None:
        # Every condition first, so that it is known which false facts matter before effects are wired.
        self._nodes(task.goal)
        bodies = []
        for stratum in task.strata:
            for derivation in stratum:
                if_true = self._nodes(derivation.body)
                # A recursive definition cannot be negated rule by rule, so its negation counts as free.
                if_false = () if derivation.recursive else self._nodes(derivation.body.negated())
                bodies.append((derivation, if_true, if_false))
        if task.monitors:
            self._nodes(task.monitors.accepting)
        responses = [self._nodes(monitor.response) for monitor in task.rule_monitors]
        events = task.events
        effects = []
        updates = []
        # The first rule to fire supports a node, so cheaper operators go first.
        for op in sorted(task.operators, key=lambda op: op.cost):
            checkpoint()
            needs = self._nodes(op.precondition)
            adds = op.adds | events[op.index] if op.index in events else op.adds
            effects.append((op, needs, adds, op.deletes))
            effects += [(op, needs + self._nodes(e.condition), e.adds, e.deletes) for e in op.conditional]
            updates += [(op, needs + self._nodes(update.condition), update) for update in op.updates]
        for op, needs, update in updates:
            self._add_rule(needs, [self._move_node(move_of(update))], op)
            self._movers[update.variable].append(op)
        for op, needs, adds, deletes in effects:
            checkpoint()
            self._add_rule(needs, [*adds, *self._falsified(deletes)], op)
        for number, response in enumerate(responses):
            self._add_rule(response, self._falsified([Monitors.flag(number)]))
        for derivation, if_true, if_false in bodies:
            self._add_rule(if_true, [derivation.fact])
            self._add_rule(if_false, self._falsified([derivation.fact]))

    def _move_node(self, move: Move) -> int:
        """Once a number can move one way, it is taken to move as far as any comparison needs."""
        if move not in self._move_nodes:
            assert self._task.numbers, "an update has a variable"
            self._move_nodes[move] = self._new_node()
            nodes = []
            for fact, value in self._task.numbers.helped_by(move):
                for node in [fact] if value else self._falsified([fact]):
                    self._compared[node] = fact
                    nodes.append(node)
            self._add_rule([self._move_nodes[move]], nodes)
        return self._move_nodes[move]

    def _falsified(self, facts: Iterable[int]) -> list[int]:
        return [self._false_nodes[fact] for fact in facts if fact in self._false_nodes]

    def _nodes(self, condition: Condition) -> tuple[int, ...]:
        """Returns the nodes that the condition needs, and makes any that are new."""
        if not (condition.false or condition.choices):
            return tuple(condition.true)
        for fact in condition.false:
            if fact not in self._false_nodes:
                self._false_nodes[fact] = self._new_node()
        for choice in condition.choices:
            if choice not in self._choice_nodes:
                self._choice_nodes[choice] = node = self._new_node()
                for alternative in choice:
                    self._add_rule(self._nodes(alternative), [node])
        false = (self._false_nodes[fact] for fact in condition.false)
        return (*condition.true, *false, *(self._choice_nodes[choice] for choice in condition.choices))

    def _new_node(self) -> int:
        self._node_count += 1
        return self._node_count - 1

    def _add_rule(self, needs: Iterable[int], gives: list[int], operator: Operator | None = None) -> None:
        self._rules.append(RelaxedRule(tuple(set(needs)) or (self._start,), tuple(gives), operator))
