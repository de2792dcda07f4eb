"""Follows one plan: checks it, has it approved, and does its steps, up to the first deviation."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from clamp_core.plan import PlanResult
from clamp_executor.failures import Fall
from clamp_executor.loop.approval import Consent
from clamp_executor.loop.deviation import ChangedWhileWaiting, Deviation, NoWayYet, SomethingNew
from clamp_executor.loop.falls import caution_of
from clamp_executor.loop.open_requests import require_leave_to_guess, require_leave_to_let_fall
from clamp_executor.loop.recovery import Recovery
from clamp_executor.loop.remedies import long_ones_first
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.skills import guesses_of

log = logging.getLogger(__name__)


@dataclass
class Follower:
    run: TaskRun
    recovery: Recovery
    consent: Consent

    def follow(self, plan: PlanResult) -> Deviation | None:
        log.info("Goal: %s\nPlan: %s", " ".join(plan.goal), " ".join(map(str, plan.steps)))
        if plan.rules:
            log.info("Rules: %s", " ".join(plan.rules))
        before = self.run.belief.scene
        orders = long_ones_first(plan.steps, before) if plan.goal else []
        if badly_ordered := self.recovery.lessons.prefer(orders, len(plan.steps)):
            return badly_ordered
        verdict = self.run.rehearsal.of_plan(plan.steps)
        if isinstance(verdict.hindrance, NoWayYet) and self.run.looks.observer.hides_some_of_table:
            # No lesson is drawn from what is only remembered behind the arm.
            after = self.run.looks.at_whole_table()
            self.run.note_disturbances(before)
            if before.facts != after.facts:
                return ChangedWhileWaiting()
            verdict = self.run.rehearsal.of_plan(plan.steps)
        if verdict.hindrance:
            log.info("That cannot be done: %s", verdict.hindrance)
            self.recovery.lessons.learn(
                verdict.hindrance, {name for part in plan.goal_entities for name in part}
            )
            return verdict.hindrance
        if plan.goal and (avoidable := self.recovery.lessons.learn_from_falls(verdict.falls)):
            return avoidable
        return self._await_approval(replace(plan, path=verdict.path), verdict.falls) or self._do_steps(plan)

    def _await_approval(self, plan: PlanResult, falls: Sequence[Fall]) -> Deviation | None:
        permission = self.run.permission
        guesses = guesses_of(plan.steps, self.run.skills)
        if guesses and self.run.is_unattended and not permission.is_needed:
            require_leave_to_guess(self.run, guesses)
        falls = self.run.falls.not_agreed(falls)
        if falls and not permission.is_needed:
            require_leave_to_let_fall(self.run, falls)
            self.run.falls.agree_to(falls)
        if permission.has_news or falls:
            self.consent.withdraw()
        if not permission.is_needed or self.consent.covers(plan):
            return None
        permission.ask(replace(plan, cautions=tuple(map(caution_of, falls))))
        self.run.falls.agree_to(falls)
        self.consent.add(plan)
        before = self.run.belief.scene
        after = self.run.looks.from_here()
        if permission.has_news:
            return SomethingNew()
        return None if before.facts == after.facts else ChangedWhileWaiting()

    def _do_steps(self, plan: PlanResult) -> Deviation | None:
        for index in range(len(plan.steps)):
            rest = replace(plan, steps=plan.steps[index:])
            if deviation := self._prepare(rest) or self._do_first_step(rest):
                log.info("Not as planned: %s", deviation)
                return deviation
        return None

    def _prepare(self, plan: PlanResult) -> Deviation | None:
        """The plan's first step is next. See what it needs, and that it has a way."""
        if self.run.permission.has_news:
            return SomethingNew()
        self.run.looks.before_step(plan.steps[0])
        # The next plan's rehearsal finds the remedy.
        if deviation := self.run.rehearsal.of_next_step(plan.steps, self.run.primitives):
            return deviation
        return SomethingNew() if self.run.permission.has_news else None

    def _do_first_step(self, plan: PlanResult) -> Deviation | None:
        succeeded, deviation = self.run.do_first_step(plan)
        if succeeded:
            self.recovery.succeeded(plan.steps[0], steps_left=len(plan.steps))
        elif deviation:
            self.recovery.failed(plan.steps[0], deviation)
        return deviation
