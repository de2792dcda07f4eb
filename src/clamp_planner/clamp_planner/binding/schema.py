"""The YAML file beside a domain that ties it to what the camera sees and what the arm can do."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, FiniteFloat, model_validator

from clamp_core.errors import InputError, suggest
from clamp_core.plan import SkillCall, Source
from clamp_core.scene import Entity, Kind
from clamp_core.schemas import LOWER_CASE, Section, read_yaml
from clamp_planner.goal.grammar.words import same_noun
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.syntax import read_nodes

Observation = Literal[
    "on",
    "in",
    "in-region",
    "on-table",
    "held",
    "covered",
    "clear",
    "hand-empty",
    "open",
    "closed",
    "ajar",
    "blocks",
]
ARITY: dict[Observation, int] = {
    "on": 2,
    "in": 2,
    "in-region": 2,
    "on-table": 1,
    "held": 1,
    "covered": 1,
    "clear": 1,
    "hand-empty": 0,
    "open": 1,
    "closed": 1,
    "ajar": 1,
    "blocks": 2,
}

_listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
PddlName = Annotated[str, LOWER_CASE]
Names = Annotated[list[PddlName], _listed]


class Selector(Section):
    """The entities with any of these kinds or labels, and any of these colours."""

    kinds: Annotated[list[Annotated[Kind, LOWER_CASE]], _listed] = []
    labels: Names = []
    colors: Names = []

    def selects(self, entity: Entity) -> bool:
        labelled = any(same_noun(entity.label, label) or label in entity.phrases for label in self.labels)
        if not (self.kinds or self.labels):
            return entity.color in self.colors
        return (labelled or entity.kind in self.kinds) and (not self.colors or entity.color in self.colors)


class FactSource(Section):
    """Where a predicate's facts come from. A selector gives the entities of which it holds (at first)."""

    perceived: Annotated[list[Annotated[Observation, LOWER_CASE]], _listed] = []
    reversed: bool = False
    looks: Selector | None = None
    supplied: Selector | None = None
    tracked: Selector | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, value: object) -> object:
        if isinstance(value, str) and value.lower() not in ("supplied", "tracked"):
            raise ValueError("write supplied, tracked, or a mapping such as {perceived: on}")
        return {value.lower(): {}} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_source(self) -> FactSource:
        if sum(map(bool, (self.perceived, self.looks, self.supplied, self.tracked))) != 1:
            raise ValueError("give exactly one of perceived, looks, supplied and tracked")
        return self

    @property
    def selector(self) -> Selector:
        return self.looks or self.supplied or self.tracked or Selector()


class Region(Section):
    x: tuple[FiniteFloat, FiniteFloat]
    y: tuple[FiniteFloat, FiniteFloat]

    def contains(self, entity: Entity) -> bool:
        return all(
            min(span) <= value <= max(span)
            for span, value in zip((self.x, self.y), entity.position, strict=False)
        )


class Binding(Section):
    types: dict[PddlName, Selector]
    """An entity takes the first type that selects it."""
    predicates: dict[PddlName, FactSource]
    skills: dict[PddlName, str] = {}
    objects: dict[PddlName, PddlName] = {}
    table: PddlName = ""
    regions: dict[PddlName, Region] = {}
    facts: Names = []
    wording: dict[PddlName, Names] = {}
    restore: Names = []

    @property
    def labels(self) -> list[str]:
        selectors = [*self.types.values(), *(source.selector for source in self.predicates.values())]
        return list(dict.fromkeys(label for selector in selectors for label in selector.labels))

    def perceived_as(self, observation: Observation) -> list[str]:
        """The predicates whose facts come from that observation."""
        return [name for name, source in self.predicates.items() if observation in source.perceived]

    def skill_call(self, action: str) -> SkillCall | None:
        """With the action's own variables as arguments."""
        if action not in self.skills:
            return None
        return _read_call(Source(self.skills[action], f"skills.{action}"))


@lru_cache
def _read_call(source: Source) -> SkillCall:
    nodes = read_nodes(source)
    if len(nodes) != 1 or not nodes[0].head:
        raise InputError(f"{source.name}: write one call, such as (place_in ?x ?c).")
    return SkillCall(nodes[0].head, tuple(item.name("a variable or name") for item in nodes[0].items[1:]))


def read_binding(source: Source, domain: Domain) -> Binding:
    binding = read_yaml(source, Binding)
    try:
        _check(binding, domain)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    return binding


def _check(binding: Binding, domain: Domain) -> None:
    objects = {**domain.constants, **binding.objects}
    _require_known("types", "type", binding.types, domain.types)
    _require_known("objects", "type", binding.objects.values(), domain.types)
    _require_known("predicates", "predicate", binding.predicates, domain.predicates)
    _require_known("wording", "predicate", binding.wording, domain.predicates)
    _require_known("restore", "predicate", binding.restore, domain.predicates)
    _require_known("skills", "action", binding.skills, domain.actions)
    _require_known("table", "object", filter(None, [binding.table]), objects)
    _require_known("regions", "object", binding.regions, objects)
    for name, source in binding.predicates.items():
        arity = len(domain.predicates[name])
        if name in domain.derived:
            raise InputError(f"predicates.{name}: it is derived, so it needs no source. Remove it.")
        needed = {ARITY[observation] for observation in source.perceived} | (
            {1} if source.selector != Selector() else set()
        )
        for count in (needed | ({2} if source.reversed else set())) - {arity}:
            raise InputError(f"predicates.{name}: it has {arity} parameters, but this source fills {count}.")
    for name in (name for name in binding.restore if len(domain.predicates[name]) != 1):
        raise InputError(f"restore: '{name}' must be a predicate of one thing.")
    for name, selector in binding.types.items():
        if selector == Selector():
            raise InputError(f"types.{name}: it selects nothing. Give kinds, labels or colors.")
    for action in binding.skills:
        call = binding.skill_call(action)
        variables = [argument for argument in (call.arguments if call else ()) if argument.startswith("?")]
        _require_known(
            f"skills.{action}", "variable", variables, [p.name for p in domain.actions[action].parameters]
        )


def _require_known(section: str, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{section}: unknown {what} '{name}'. {suggest(name, known)}")
