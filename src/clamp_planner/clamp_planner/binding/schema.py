"""The YAML file beside a domain that ties it to what the camera sees and what the arm can do."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, model_validator

from clamp_core.cell.places import ZoneSettings
from clamp_core.errors import InputError, suggest
from clamp_core.plan import SkillCall, Source
from clamp_core.scene import Entity, Kind
from clamp_core.schemas import LOWER_CASE, Section, read_yaml
from clamp_planner.binding.observations import OBSERVATIONS, ObservationName
from clamp_planner.binding.wording import read_template
from clamp_planner.goal.grammar.words import same_noun
from clamp_planner.pddl.model import Domain
from clamp_planner.pddl.syntax import read_nodes

_listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
PddlName = Annotated[str, LOWER_CASE]
Names = Annotated[list[PddlName], _listed]


def _as_observation(name: str) -> ObservationName:
    if name not in OBSERVATIONS:
        raise ValueError(f"'{name}' cannot be perceived. Use one of: {', '.join(OBSERVATIONS)}")
    return name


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

    perceived: Annotated[list[Annotated[PddlName, AfterValidator(_as_observation)]], _listed] = []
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
        given = [source for source in (self.perceived, self.looks, self.supplied, self.tracked) if source]
        if len(given) != 1:
            raise ValueError("give exactly one of perceived, looks, supplied and tracked")
        return self

    @property
    def selector(self) -> Selector:
        return self.looks or self.supplied or self.tracked or Selector()

    def in_order(self, arguments: tuple[str, ...]) -> tuple[str, ...]:
        """From an observation's order of arguments to the predicate's, or back."""
        return arguments[::-1] if self.reversed else arguments


class Binding(Section):
    """The whole file. docs/reference/binding.md explains each section."""

    types: dict[PddlName, Selector]
    """An entity takes the first type that selects it."""
    predicates: dict[PddlName, FactSource]
    skills: dict[PddlName, str] = {}
    objects: dict[PddlName, PddlName] = {}
    table: PddlName = ""
    regions: dict[PddlName, ZoneSettings] = {}
    zones: PddlName = ""
    """The type of the objects that the cell's zones become."""
    facts: Names = []
    wording: dict[PddlName, Names] = {}
    sentences: dict[PddlName, str] = {}
    restore: Names = []

    @property
    def labels(self) -> list[str]:
        """The nouns that perception must look for, so that the selectors can work."""
        selectors = [*self.types.values(), *(source.selector for source in self.predicates.values())]
        return list(dict.fromkeys(label for selector in selectors for label in selector.labels))

    def perceived_as(self, observation: ObservationName) -> list[str]:
        """The predicates whose facts come from that observation."""
        return [name for name, source in self.predicates.items() if observation in source.perceived]

    def skill_call(self, action: str) -> SkillCall | None:
        """The call that carries the action out, over the action's variables; None if it has none."""
        if action not in self.skills:
            return None
        return _read_call(action, self.skills[action])


def _read_call(action: str, text: str) -> SkillCall:
    source = Source(text, f"skills.{action}")
    nodes = read_nodes(source)
    if len(nodes) != 1 or not nodes[0].head:
        raise InputError(f"{source.name}: write one call, such as (place_in ?x ?c).")
    return SkillCall(nodes[0].head, tuple(item.name("a variable or name") for item in nodes[0].items[1:]))


def read_binding(source: Source, domain: Domain) -> Binding:
    """Raises `InputError` if the file is malformed or does not fit the domain."""
    binding = read_yaml(source, Binding)
    try:
        _check(binding, domain)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
    return binding


def _check(binding: Binding, domain: Domain) -> None:
    objects = {**domain.constants, **binding.objects}
    _require_known("types", "type", binding.types, domain.types)
    _require_known("zones", "type", filter(None, [binding.zones]), domain.types)
    _require_known("objects", "type", binding.objects.values(), domain.types)
    _require_known("predicates", "predicate", binding.predicates, domain.predicates)
    _require_known("wording", "predicate", binding.wording, domain.predicates)
    _require_known("restore", "predicate", binding.restore, domain.predicates)
    _require_known("skills", "action", binding.skills, domain.actions)
    _require_known("sentences", "action", binding.sentences, domain.actions)
    _require_known("table", "object", filter(None, [binding.table]), objects)
    _require_known("regions", "object", binding.regions, objects)
    for name, source in binding.predicates.items():
        _check_source(name, source, domain)
    for name in binding.restore:
        if len(domain.predicates[name]) != 1:
            raise InputError(f"restore: '{name}' must be a predicate of one thing.")
    for name, selector in binding.types.items():
        if selector == Selector():
            raise InputError(f"types.{name}: it selects nothing. Give kinds, labels or colors.")
    for action, text in binding.sentences.items():
        read_template(text, domain.actions[action])
    for action, text in binding.skills.items():
        used = [argument for argument in _read_call(action, text).arguments if argument.startswith("?")]
        declared = [parameter.name for parameter in domain.actions[action].parameters]
        _require_known(f"skills.{action}", "variable", used, declared)


def _check_source(predicate: str, source: FactSource, domain: Domain) -> None:
    if predicate in domain.derived:
        raise InputError(f"predicates.{predicate}: it is derived, so it needs no source. Remove it.")
    filled = {OBSERVATIONS[name].arity for name in source.perceived}
    if source.selector != Selector():
        filled.add(1)
    if source.reversed:
        filled.add(2)
    arity = len(domain.predicates[predicate])
    if wrong := filled - {arity}:
        raise InputError(
            f"predicates.{predicate}: it has {arity} parameters, but this source fills {min(wrong)}."
        )


def _require_known(section: str, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{section}: unknown {what} '{name}'. {suggest(name, known)}")
