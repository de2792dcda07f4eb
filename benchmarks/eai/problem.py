"""A task as a PDDL problem in the household domain."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from pathlib import Path

from benchmarks.eai.prompts import AGENT, Fact, Task, Thing
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, Source
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.model import Domain

DOMAIN = Path(__file__).with_name("household.pddl")

_ROOMS = {"bathroom", "bedroom", "dining_room", "entrance_hall", "home_office", "kitchen", "living_room"}
_OF_AGENT = {"inside": "here", "next_to": "near", "ontop": "resting-on"}
_HANDS = {"holds_rh": "(right-full)", "holds_lh": "(left-full)"}


@cache
def household() -> Domain:
    return read_domain(read_pddl(DOMAIN))


class Problem:
    def __init__(self, task: Task) -> None:
        self._task = task
        counts = Counter(thing.kind for thing in task.properties)
        self._names = {
            thing: thing.kind if counts[thing.kind] == 1 else f"{thing.kind}_{thing.number}"
            for thing in task.properties
            if thing.kind != AGENT
        }
        self.things = {name: thing for thing, name in self._names.items()}
        self.rooms = {name for name, thing in self.things.items() if thing.kind in _ROOMS}
        self.agent = next((thing for thing in task.properties if thing.kind == AGENT), Thing(AGENT, ""))

    def request(self, banned: tuple[str, ...] = ()) -> PlanRequest:
        return PlanRequest(self._task.title, self._goal(), problem=Source(str(self), "task"), banned=banned)

    def __str__(self) -> str:
        objects = (f"{name} - {self._type(name)}" for name in self.things)
        return (
            f"(define (problem task) (:domain household)\n  (:objects {' '.join(objects)})\n"
            f"  (:init {' '.join(sorted(set(self._init())))})\n  (:goal {self._goal()})\n"
            f"  (:constraints (and {' '.join(self._rules())})))\n"
        )

    def _init(self) -> Iterator[str]:
        for name, thing in self.things.items():
            traits = [*self._task.properties[thing], f"is-{thing.kind}"]
            if "knife" in thing.kind:
                traits.append("is-knife")
            yield from (f"({trait} {name})" for trait in traits if trait in household().predicates)
        for fact in self._task.facts:
            for things in product(*map(self._meant_by, fact.arguments)):
                yield from filter(None, [self._atom(fact.predicate, things)])
                if fact.predicate in _HANDS:
                    name = self._names[things[1]]
                    yield from (_HANDS[fact.predicate], f"(holding {name})", f"(near {name})")
        # Prompts seldom give a thing's room. If the agent is to end in a room and at a thing, it is there.
        ends = [(g.predicate, self._meant_by(g.arguments[-1])) for g in self._task.goals if _is_of_agent(g)]
        rooms = [room for predicate, things in ends if predicate == "inside" for room in things]
        spots = [spot for predicate, things in ends if predicate in ("next_to", "ontop") for spot in things]
        yield from filter(None, (self._atom("inside", pair) for pair in product(spots, rooms)))

    def _goal(self) -> str:
        """A class stands for all its things as a subject, which covers the one meant, and else for any."""
        parts = []
        for goal in self._task.goals:
            subjects, *others = map(self._meant_by, goal.arguments)
            options = [
                [self._atom(goal.predicate, (s, *rest)) for rest in product(*others)] for s in subjects
            ]
            # What the domain cannot say becomes an empty disjunction: false, and never dropped.
            parts += [_any(filter(None, atoms)) for atoms in options or [[]]]
        return f"(and {' '.join(sorted(set(parts)))})"

    def _rules(self) -> list[str]:
        # The prompts forbid an empty answer.
        wanted = self._task.actions or ([] if self._task.goals else [["walk"]])
        steps = [_any(_done(verb) for verb in verbs if verb in household().actions) for verbs in wanted]
        order = [f"(sometime-before {later} {earlier})" for earlier, later in pairwise(steps)]
        return [*order, *(f"(sometime {last})" for last in steps[-1:])]

    def _meant_by(self, mention: Thing) -> list[Thing]:
        if mention.kind == AGENT:
            return [self.agent]
        return [t for t in self._names if t.kind == mention.kind and mention.number in ("", t.number)]

    def _atom(self, predicate: str, things: tuple[Thing, ...]) -> str:
        """Nothing, if the domain has no such fact."""
        if things[0].kind == AGENT:
            predicate, things = _OF_AGENT.get(predicate, predicate), things[1:]
        elif predicate == "ontop" and things[1].kind == AGENT:
            predicate, things = "wearing", things[:1]
        slots = household().predicates.get(predicate)
        if slots is None or len(slots) != len(things) or self.agent in things:
            return ""
        names = [self._names[thing] for thing in things]
        fits = all(map(household().accepts, slots, map(self._type, names)))
        return f"({' '.join([predicate, *names])})" if fits else ""

    def _type(self, name: str) -> str:
        return "room" if name in self.rooms else "thing"


def _is_of_agent(fact: Fact) -> bool:
    return fact.arguments[0].kind == AGENT


def _any(formulas: Iterable[str]) -> str:
    options = list(formulas)
    return options[0] if len(options) == 1 else f"(or {' '.join(options)})"


def _done(verb: str) -> str:
    parameters = household().actions[verb].parameters
    step = f"(do {' '.join([verb, *(parameter.name for parameter in parameters)])})"
    return f"(exists ({' '.join(map(str, parameters))}) {step})" if parameters else step
