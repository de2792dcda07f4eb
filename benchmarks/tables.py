"""Seeded tasks in the bundled domain, of any size."""

import random
from itertools import pairwise

from clamp_core.files import read_pddl
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.on_request import narrowed, on_request
from clamp_planner.pddl.syntax import Node, read_nodes

_COLORS = "red green blue yellow white black orange purple pink brown".split()  # noqa: SIM905
_THINGS = "block apple cup pen sponge spoon lemon ball key marker".split()  # noqa: SIM905
_CONTAINERS = ["bowl", "basket", "bin"]
_SURFACES = ["plate", "tray"]


def placements(objects: int, goals: int, seed: int = 0) -> str:
    """The shortest plan has two steps a goal."""
    rng = random.Random(seed)
    containers, surfaces = (_CONTAINERS, _SURFACES) if objects >= 10 else (_CONTAINERS[:1], _SURFACES[:1])
    items = _items(objects - len(containers) - len(surfaces), rng)
    wanted = [
        f"({'in' if place in containers else 'on'} {item} {place})"
        for item, place in zip(
            rng.sample(items, goals), rng.choices(containers + surfaces, k=goals), strict=True
        )
    ]
    declared = f"{' '.join(items)} - item {' '.join(containers)} - container {' '.join(surfaces)} - surface"
    return _problem(declared, [f"(on-table {name})" for name in items + containers], wanted)


def towers(objects: int, seed: int = 0) -> str:
    """From random stacks of about five to one tower of everything."""
    rng = random.Random(seed)
    items = _items(objects, rng)
    facts = [f"(on-table {items[0]})"]
    for below, item in pairwise(items):
        facts.append(f"(on-table {item})" if rng.random() < 0.2 else f"(on {item} {below}) (covered {below})")
    wanted = [f"(on {above} {below})" for above, below in pairwise(rng.sample(items, objects))]
    return _problem(f"{' '.join(items)} - item", facts, wanted)


def flat(count: int, goal: str, placed: int | None = None) -> str:
    """Items that all lie on the table, or of which only so many are `placed` at all."""
    names = " ".join(f"i{n}" for n in range(count))
    facts = " ".join(f"(on-table i{n})" for n in range(count if placed is None else placed))
    return f"(define (problem p) (:objects {names} - item) (:init (hand-empty) {facts}) (:goal (and {goal})))"


def plain_domain() -> str:
    """The bundled domain without what counts only on request, which other planners would write out."""
    source = read_pddl(BUNDLED_DOMAIN)
    domain = read_domain(source)
    unused = on_request(domain) | (domain.actions.keys() - narrowed(domain).actions.keys())

    def is_unused(node: Node) -> bool:
        if node.head == ":action":
            return node.items[1].word in unused
        if node.head in ("forall", "not"):
            return is_unused(node.items[-1])
        return all(map(is_unused, node.items[1:])) if node.head == "and" else node.head in unused

    def text_of(node: Node) -> str:
        return node.word or f"({' '.join(text_of(item) for item in node.items if not is_unused(item))})"

    return text_of(read_nodes(source)[0])


def _items(count: int, rng: random.Random) -> list[str]:
    return rng.sample([f"{color}_{thing}" for color in _COLORS for thing in _THINGS], count)


def _problem(objects: str, facts: list[str], goals: list[str]) -> str:
    return (
        f"(define (problem table) (:domain tabletop) (:objects {objects})\n"
        f"  (:init (hand-empty) {' '.join(facts)})\n  (:goal (and {' '.join(goals)})))\n"
    )
