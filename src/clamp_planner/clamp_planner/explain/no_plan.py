"""Narrows a proof that there is no plan down to the fewest rules and goals that it needs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from clamp_core.errors import DeadlineError
from clamp_core.interrupt import checkpoint
from clamp_planner.explain.obstacles import Obstacles
from clamp_planner.pddl.model import Formula
from clamp_planner.search.question import Question
from clamp_planner.search.tidy import tidied
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.monitors import Monitor
from clamp_planner.task.operators import Plan

_MAX_RULE_SETS = 20
_MAX_CANDIDATES = 500
_MAX_GOALS_TRIED = 30


@dataclass(frozen=True)
class Reason:
    text: str
    goals: tuple[str, ...]
    rules: tuple[str, ...]


def reason_for(question: Question, refutation: NoWitness) -> Reason:
    for monitor in question.monitors:
        if monitor.memory is None:
            return Reason(f"the rule {monitor.rule} is already broken", (), (str(monitor.rule),))
    blockage = _Blockage(question, refutation)
    # The proof stands even if there is no time left to narrow it down.
    with suppress(DeadlineError):
        blockage.narrow_rules()
        blockage.narrow_goals()
        blockage.find_obstacle()
    return blockage.reason()


class _Blockage:
    """Goals and rules that are proved, at every moment, to leave no plan."""

    def __init__(self, question: Question, refutation: NoWitness) -> None:
        self._question = question
        self._goals = question.goals
        self._monitors = question.monitors
        self._space = question.whole
        self._refutation = refutation
        self._obstacle = ""

    def narrow_rules(self) -> None:
        """First to a set from which no rule can be spared, by halves, and then to the smallest.

        A blocking set holds a rule that each plan breaks, so the smallest such set is tried next.
        """
        everything = self._question.monitors
        conflicts: list[set[int]] = []

        def blocks(chosen: list[Monitor]) -> bool:
            if isinstance(outcome := self._try(self._goals, chosen), tuple):
                moments = self._question.grounding.moments(outcome)
                conflicts.append({n for n, monitor in enumerate(everything) if not monitor.accepts(moments)})
            elif not outcome:
                tried = set(map(id, chosen))
                conflicts.append({n for n, monitor in enumerate(everything) if id(monitor) not in tried})
            return outcome is True

        size = len(everything)
        while size:
            rules = self._monitors
            for spared in (set(map(id, rules[start : start + size])) for start in range(0, len(rules), size)):
                blocks([monitor for monitor in self._monitors if id(monitor) not in spared])
            size = (size > 1) * -(-min(size, len(self._monitors)) // 2)
        for _ in range(_MAX_RULE_SETS):
            chosen = _smallest_hitting_set(conflicts, len(self._monitors))
            if chosen is None or blocks([everything[number] for number in sorted(chosen)]):
                return

    def narrow_goals(self) -> None:
        grounding, (proof, blocked) = (
            self._question.grounding,
            (self._refutation.proof, self._refutation.blocked),
        )
        if blocked is not None:
            involved = blocked.literals()
            goals = [g for g in self._goals if not grounding.condition(g).literals().isdisjoint(involved)]
            if proof in ("exclusive", "circular"):
                self._goals = goals
                return
            self._try(goals, self._monitors)
        elif proof == "unreachable":
            obstacles = Obstacles(grounding, self._space, self._question.bans)
            if (goal := next((g for g in self._goals if not obstacles.is_possible(g)), None)) is not None:
                self._goals = [goal]
        if self._monitors and self._goals:
            self._try([], self._monitors)
        for goal in self._goals if 1 < len(self._goals) <= _MAX_GOALS_TRIED else ():
            self._try([other for other in self._goals if other is not goal], self._monitors)

    def find_obstacle(self) -> None:
        if len(self._goals) + len(self._monitors) == 1:
            obstacles = Obstacles(self._question.grounding, self._question.without_rules, self._question.bans)
            owed = (m.rule.formulas[-1] for m in self._monitors if m.owing and m.memory)
            wanted: Formula | None = next(iter([*self._goals, *owed]), None)
            if wanted is not None and not obstacles.is_possible(wanted):
                self._obstacle = f": {obstacles.why_not(wanted)}"

    def reason(self) -> Reason:
        goals, rules = tuple(map(str, self._goals)), tuple(str(monitor.rule) for monitor in self._monitors)
        named_rules = f"the rule{'s' * (len(rules) > 1)} {_listed(rules)}"
        if not goals:
            text = f"{named_rules} cannot {'all ' * (len(rules) > 1)}be kept"
        elif rules:
            text = f"{_listed(goals)} cannot be reached under {named_rules}"
        elif len(goals) == 1:
            text = f"{goals[0]} cannot be reached"
        elif self._refutation.proof == "circular":
            text = f"{_listed(goals)} are circular: none can be reached while the others hold"
        else:
            text = f"{_listed(goals)} never hold together"
        return Reason(text + self._obstacle, goals, rules)

    def _try(self, goals: list[Formula], monitors: list[Monitor]) -> Plan | bool:
        """A plan, or else whether it is proved that there is none; if so, these become the blockage."""
        space = self._question.keeping(goals, monitors)
        outcome = any_plan(space, patient=False)
        if not isinstance(outcome, NoWitness):
            return tidied(space.task, outcome, space.task.init)
        if outcome.proof:
            self._goals, self._monitors, self._space, self._refutation = goals, monitors, space, outcome
        return bool(outcome.proof)


def _smallest_hitting_set(conflicts: Sequence[set[int]], limit: int) -> frozenset[int] | None:
    """Of fewer members than the limit."""
    candidates: Iterable[frozenset[int]] = [frozenset()]
    for _ in range(limit):
        larger: dict[frozenset[int], None] = {}
        for chosen in islice(candidates, _MAX_CANDIDATES):
            checkpoint()
            if not (missed := [conflict for conflict in conflicts if conflict.isdisjoint(chosen)]):
                return chosen
            tightest = min(missed, key=len)
            larger |= {chosen | {number}: None for number in sorted(tightest)[:_MAX_CANDIDATES]}
        candidates = larger
    return None


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
