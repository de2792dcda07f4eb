"""The task with delete effects ignored: a proof of dead ends, and the FF heuristic's relaxed plan."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, State
from clamp_planner.task.task import Operator, Task

_UNREACHED = -1
_GIVEN = -2


class _Rule(NamedTuple):
    needs: tuple[int, ...]
    gives: tuple[int, ...]
    operator: Operator | None
    """None where no step is spent: an alternative of a disjunction, or an axiom."""


class Estimate(NamedTuple):
    plan: list[Operator]
    """Reaches the goal if nothing is ever deleted; in the order in which its steps become possible."""
    lower_bound: int
    """No real plan has fewer steps (h-max)."""


class Relaxation:
    """A graph whose nodes are true facts, false facts and disjunctions."""

    def __init__(self, task: Task) -> None:
        self._triggers: list[list[int]] = [[] for _ in task.facts]
        self._rules: list[_Rule] = []
        self._need_counts: list[int] = []
        self._false_nodes: dict[int, int] = {}
        self._choice_nodes: dict[tuple[Condition, ...], int] = {}
        self._start = self._new_node()
        self._build(task)

    def estimate(self, state: State, goal: Condition) -> Estimate | None:
        """None proves that the goal cannot be reached. `goal` must be made of parts of the task's goal."""
        checkpoint()
        targets = self._nodes(goal)
        supporter, depth = self._explore(state, set(targets))
        if any(supporter[node] == _UNREACHED for node in targets):
            return None
        used: set[int] = set()
        pending = list(targets)
        while pending:
            rule = supporter[pending.pop()]
            if rule != _GIVEN and rule not in used:
                used.add(rule)
                pending += self._rules[rule].needs
        ordered = sorted(used, key=lambda rule: (max(depth[n] for n in self._rules[rule].needs), rule))
        plan = dict.fromkeys(op for rule in ordered if (op := self._rules[rule].operator))
        return Estimate(list(plan), max((depth[node] for node in targets), default=0))

    def _explore(self, state: State, wanted: set[int]) -> tuple[list[int], list[int]]:
        """Breadth first, with free rules at the front, until every wanted node has its final depth."""
        rules, triggers = self._rules, self._triggers
        supporter = [_UNREACHED] * len(triggers)
        depth = [0] * len(triggers)
        missing = self._need_counts.copy()
        given = [self._start, *sorted(state), *(n for f, n in self._false_nodes.items() if f not in state)]
        queue = deque(given)
        for node in given:
            supporter[node] = _GIVEN
        wanted.difference_update(given)
        while queue and wanted:
            node = queue.popleft()
            for index in triggers[node]:
                missing[index] -= 1
                if missing[index]:
                    continue
                _, gives, operator = rules[index]
                level = depth[node] + (operator is not None)
                for reached in gives:
                    if supporter[reached] == _UNREACHED:
                        supporter[reached], depth[reached] = index, level
                        wanted.discard(reached)
                        (queue.append if operator else queue.appendleft)(reached)
        return supporter, depth

    def _build(self, task: Task) -> None:
        # Every condition first, so that it is known which false facts matter before effects are wired.
        self._nodes(task.goal)
        bodies = [
            (d, self._nodes(d.body), () if d.recursive else self._nodes(d.body.negated()))
            for stratum in task.strata
            for d in stratum
        ]
        effects = []
        # The first rule to fire supports a node, so cheaper operators go first.
        for op in sorted(task.operators, key=lambda op: op.cost):
            needs = self._nodes(op.precondition)
            effects.append((op, needs, op.adds, op.deletes))
            effects += [(op, needs + self._nodes(e.condition), e.adds, e.deletes) for e in op.conditional]
        for op, needs, adds, deletes in effects:
            self._add_rule(needs, [*adds, *self._falsified(deletes)], op)
        for derivation, if_true, if_false in bodies:
            # A recursive definition cannot be negated rule by rule, so its negation counts as free.
            self._add_rule(if_true, [derivation.fact])
            self._add_rule(if_false, self._falsified([derivation.fact]))

    def _falsified(self, facts: Iterable[int]) -> list[int]:
        return [self._false_nodes[fact] for fact in facts if fact in self._false_nodes]

    def _nodes(self, condition: Condition) -> tuple[int, ...]:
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
        self._triggers.append([])
        return len(self._triggers) - 1

    def _add_rule(self, needs: Iterable[int], gives: list[int], operator: Operator | None = None) -> None:
        distinct = tuple(set(needs)) or (self._start,)
        for node in distinct:
            self._triggers[node].append(len(self._rules))
        self._need_counts.append(len(distinct))
        self._rules.append(_Rule(distinct, tuple(gives), operator))
