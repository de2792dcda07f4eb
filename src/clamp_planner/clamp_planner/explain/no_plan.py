"""Narrows a proof that there is no plan down to the fewest rules and goals that it needs."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from clamp_core.errors import DeadlineError
from clamp_core.interrupt import checkpoint
from clamp_planner.explain.obstacles import Obstacles
from clamp_planner.explain.shortage import shortage_in
from clamp_planner.pddl.model import Formula
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.tidy import tidied
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.monitors import Monitor
from clamp_planner.task.operators import Plan

_MAX_RULE_SETS = 20
_MAX_CANDIDATES = 500
_MAX_GOALS_TRIED = 30


@dataclass(frozen=True)
class Reason:
    """Why there is no plan."""

    text: str
    """A clause with no full stop, such as "(open door) cannot be reached"."""
    goals: tuple[str, ...]
    """The parts of the goal that are to blame, in PDDL."""
    rules: tuple[str, ...]
    """The rules that are to blame, in PDDL."""


def reason_for(ground: GroundProblem, refutation: NoWitness) -> Reason:
    """Explains a proof that the question has no plan, by as few of its goals and rules as it can.

    If the time limit runs out, the reason is still true, but may name more of them than it needs.
    """
    for monitor in ground.monitors:
        if monitor.memory is None:
            return Reason(f"the rule {monitor.rule} is already broken", (), (str(monitor.rule),))
    blockage = _Blockage(ground, refutation)
    # The proof stands even if there is no time left to narrow it down.
    with suppress(DeadlineError):
        blockage.narrow_rules()
        blockage.narrow_goals()
        blockage.find_obstacle()
        blockage.find_shortage()
    return blockage.reason()


class _Blockage:
    """Goals and rules that are proved, at every moment, to leave no plan."""

    def __init__(self, ground: GroundProblem, refutation: NoWitness) -> None:
        self._ground = ground
        self._goals = ground.goals
        self._monitors = ground.monitors
        self._space = ground.space
        self._refutation = refutation
        self._obstacle: str | None = None
        self._conflicts: list[set[int]] = []
        """Sets of rules, by their places in the question. Rules that block include one of each set."""

    def narrow_rules(self) -> None:
        """Narrows the rules first to a set from which none can be spared, and then to the smallest set."""
        self._spare_rules_by_halves()
        # A blocking set holds a rule that each plan breaks, so the smallest such set is tried next.
        for _ in range(_MAX_RULE_SETS):
            places = _smallest_hitting_set(self._conflicts, len(self._monitors))
            if places is None:
                return
            if self._try_rules([self._ground.monitors[place] for place in sorted(places)]):
                return

    def narrow_goals(self) -> None:
        """Keeps the goals that the proof is about, and then leaves out each that can be spared."""
        grounding = self._ground.grounding
        proof = self._refutation.proof
        blocked = self._refutation.blocked
        if blocked is not None:
            involved = blocked.literals()
            goals = [goal for goal in self._goals if grounding.condition(goal).literals() & involved]
            if proof in ("exclusive", "circular"):
                self._goals = goals
                return
            self._try(goals, self._monitors)
        elif proof == "unreachable":
            obstacles = Obstacles(grounding, self._space, self._ground.bans)
            for goal in self._goals:
                if not obstacles.is_possible(goal):
                    self._goals = [goal]
                    break
        if self._monitors and self._goals:
            self._try([], self._monitors)
        if 1 < len(self._goals) <= _MAX_GOALS_TRIED:
            for goal in list(self._goals):
                self._try([other for other in self._goals if other is not goal], self._monitors)

    def find_obstacle(self) -> None:
        """If a single goal or rule is left, looks for the precondition that stands in its way."""
        if len(self._goals) + len(self._monitors) != 1:
            return
        obstacles = Obstacles(self._ground.grounding, self._ground.without_rules, self._ground.bans)
        owed = [monitor.rule.formulas[-1] for monitor in self._monitors if monitor.owing and monitor.memory]
        wanted = self._goals or owed
        if wanted and not obstacles.is_possible(wanted[0]):
            self._obstacle = obstacles.why_not(wanted[0])

    def find_shortage(self) -> None:
        if self._obstacle is None:
            self._obstacle = shortage_in(self._space.task, self._ground.grounding)

    def reason(self) -> Reason:
        goals = tuple(str(goal) for goal in self._goals)
        rules = tuple(str(monitor.rule) for monitor in self._monitors)
        named_rules = f"the rules {_listed(rules)}" if len(rules) > 1 else f"the rule {_listed(rules)}"
        if not goals and len(rules) > 1:
            text = f"{named_rules} cannot all be kept"
        elif not goals:
            text = f"{named_rules} cannot be kept"
        elif rules:
            text = f"{_listed(goals)} cannot be reached under {named_rules}"
        elif len(goals) == 1:
            text = f"{goals[0]} cannot be reached"
        elif self._refutation.proof == "circular":
            text = f"{_listed(goals)} are circular: none can be reached while the others hold"
        else:
            text = f"{_listed(goals)} never hold together"
        if self._obstacle is not None:
            text += f": {self._obstacle}"
        return Reason(text, goals, rules)

    def _spare_rules_by_halves(self) -> None:
        """Tries to do without runs of rules: all of them, then each half, and so on down to single ones."""
        run_length = len(self._monitors)
        while run_length:
            rules = self._monitors
            for start in range(0, len(rules), run_length):
                spared = {id(monitor) for monitor in rules[start : start + run_length]}
                self._try_rules([monitor for monitor in self._monitors if id(monitor) not in spared])
            if run_length == 1:
                return
            run_length = math.ceil(min(run_length, len(self._monitors)) / 2)

    def _try_rules(self, chosen: list[Monitor]) -> bool:
        """Whether these rules are proved to leave no plan. If not, notes which others might."""
        outcome = self._try(self._goals, chosen)
        numbered = enumerate(self._ground.monitors)
        if not isinstance(outcome, NoWitness):
            moments = self._ground.grounding.moments(outcome)
            self._conflicts.append({place for place, monitor in numbered if not monitor.accepts(moments)})
            return False
        if outcome.proof is None:
            tried = {id(monitor) for monitor in chosen}
            self._conflicts.append({place for place, monitor in numbered if id(monitor) not in tried})
            return False
        return True

    def _try(self, goals: list[Formula], monitors: list[Monitor]) -> Plan | NoWitness:
        """Searches briefly for a plan. If it is proved that there is none, these become the blockage."""
        space = self._ground.restricted_to(goals, monitors)
        outcome = any_plan(space, patient=False)
        if not isinstance(outcome, NoWitness):
            return tidied(space.task, outcome, space.task.init)
        if outcome.proof:
            self._goals = goals
            self._monitors = monitors
            self._space = space
            self._refutation = outcome
        return outcome


def _smallest_hitting_set(conflicts: Sequence[set[int]], limit: int) -> frozenset[int] | None:
    """The smallest set found that shares a member with each conflict, if it has fewer than `limit`."""
    candidates: Iterable[frozenset[int]] = [frozenset()]
    for _ in range(limit):
        larger: dict[frozenset[int], None] = {}
        for chosen in islice(candidates, _MAX_CANDIDATES):
            checkpoint()
            missed = [conflict for conflict in conflicts if conflict.isdisjoint(chosen)]
            if not missed:
                return chosen
            tightest = min(missed, key=len)
            larger |= {chosen | {number}: None for number in sorted(tightest)[:_MAX_CANDIDATES]}
        candidates = larger
    return None


def _listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"
