"""What failures have taught on the way to one goal, as facts that the planner must keep to."""

from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import replace

from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import TABLE, Relation
from clamp_executor.failures import Fall
from clamp_executor.loop.deviation import BadlyOrdered, Deviation, FallsFar, Hopeless, NoWayYet
from clamp_executor.skills.outlook import held_after


class Lessons:
    def __init__(self) -> None:
        self._banned: list[Step] = []
        self._orders: dict[tuple[str, str], str] = {}
        """Each pair of things to handle in that order, with the reason."""
        self._preferred: list[tuple[str, str]] | None = None
        """Further such pairs, which give way to the task's rules. None until there have been any."""
        self._most_steps = 0
        self._set_down: set[str] = set()
        self._regrasped: set[str] = set()
        self._latest_order: NoWayYet | None = None
        self.cause = ""
        """Of the latest lesson, in words. Empty if there is none."""

    def ban(self, step: Step, cause: str) -> None:
        self._banned.append(bare(step))
        needed = (why for (first, _), why in self._orders.items() if first in step.arguments[:1])
        reason = next(needed, "")
        self.cause = f"{reason}, and {step.arguments[0]} cannot be moved: {cause}" if reason else cause

    def learn(self, hindrance: Hopeless | NoWayYet, in_goal: Collection[str]) -> None:
        """Takes up the hindrance's remedy, if that is new. Otherwise its step is banned."""
        if isinstance(hindrance, NoWayYet):
            if orders := [pair for pair in hindrance.handle_first if pair not in self._orders]:
                self._orders |= dict.fromkeys(orders, str(hindrance))
                self._set_down |= {first for first, _ in orders if first not in in_goal}
                self._latest_order = hindrance
                self.cause = str(hindrance)
                return
            if hindrance.regrasp and self.regrasp(hindrance.regrasp, str(hindrance)):
                return
        self.ban(hindrance.step, str(hindrance))

    def prefer(self, orders: list[tuple[str, str]], steps: int) -> BadlyOrdered | None:
        """Only the first such wish counts. It gives way if the plan would then have more `steps`."""
        if not orders or self._preferred is not None:
            return None
        self._preferred = orders
        self._most_steps = steps
        return BadlyOrdered()

    def learn_from_falls(self, falls: Iterable[Fall]) -> FallsFar | None:
        """Returns a fall that a new grasp may spare, which the next plan will then have."""
        avoidable = (FallsFar(fall) for fall in falls if fall.is_avoidable)
        return next((each for each in avoidable if self.regrasp(each.fall.thing, str(each))), None)

    def regrasp(self, thing: str, cause: str) -> bool:
        """Returns False if that has been tried."""
        if thing in self._regrasped:
            return False
        self._regrasped.add(thing)
        self._set_down.add(thing)
        self.cause = cause
        return True

    def is_new_order(self, cause: Deviation | None) -> bool:
        """There are only so many pairs of things, so such lessons come to an end by themselves."""
        return cause is not None and cause is self._latest_order

    def note_done(self, step: Step) -> None:
        picked = held_after(step)
        self._orders = {pair: why for pair, why in self._orders.items() if pair[0] != picked}
        if self._preferred:
            self._preferred = [pair for pair in self._preferred if pair[0] != picked]
        if picked is None:
            self._set_down -= {
                name for name in step.arguments[:1] if Relation("on", name, TABLE) in step.expected
            }

    def plan(
        self, planner: Callable[[PlanRequest], PlanResult], request: PlanRequest, lost: Set[str]
    ) -> PlanResult:
        """Asks for a plan that keeps to the lessons. The planner would reject one about a `lost` entity."""
        orders = [*self._orders, *(self._preferred or ())]
        taught = replace(
            request,
            banned=(*request.banned, *(step for step in self._banned if lost.isdisjoint(step.arguments))),
            handle_first=tuple(pair for pair in orders if lost.isdisjoint(pair)),
            set_down=(*request.set_down, *sorted(self._set_down - lost)),
        )
        answer = planner(taught)
        if not self._preferred or (answer.status != "no_plan" and len(answer.steps) <= self._most_steps):
            return answer
        self._preferred = []
        return self.plan(planner, request, lost)


def bare(step: Step) -> Step:
    """Without the fields that differ from one plan to the next."""
    return Step(step.action, step.arguments)
