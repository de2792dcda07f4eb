"""Finds the skill calls in a binding that can only fail once they are run."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from clamp_core.colors import COLOR_NAMES
from clamp_core.errors import InputError
from clamp_core.plan import SkillCall
from clamp_core.scene import HOLLOW_KINDS, TABLE
from clamp_executor.skills import Skill, skill_for
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_planner.binding.schema import Binding, Selector
from clamp_planner.explain.audit import Finding
from clamp_planner.pddl.model import Domain, Parameter, objects_for

_Slot = tuple[str, int]
"""One argument of a skill: the skill's name, and the place of the argument, counted from zero."""

_KINDS_NEEDED = {("open", 0): ("fixture",), ("close", 0): ("fixture",), ("place_in", 1): HOLLOW_KINDS}
_TAKES_THE_TABLE = ("place_on", 1)
_TAKES_A_ZONE = ("place_in_zone", 1)


@dataclass(frozen=True)
class SkillCalls:
    """The bundled skills act on perceived entities. The user's own may take any names."""

    domain: Domain
    binding: Binding
    skills: Mapping[str, Skill]
    fixtures: Collection[str]
    problem_objects: Mapping[str, str]

    def findings(self) -> Iterator[Finding]:
        for action in self.binding.skills:
            call = self.binding.skill_call(action)
            assert call, "the action is among those with a skill"
            try:
                skill = skill_for(action, call, self.skills)
            except InputError as error:
                yield Finding("no_skill", action, str(error))
                continue
            if skill is TABLETOP_SKILLS.get(call.name):
                yield from self._of_bundled(action, call)

    def _of_bundled(self, action: str, call: SkillCall) -> Iterator[Finding]:
        lead = f"The skill call ({' '.join([call.name, *call.arguments])}) of '{action}'"
        if len(set(call.arguments)) < len(call.arguments):
            message = f"{lead} can only fail: it puts a thing on or in itself. Give two different arguments."
            yield Finding("no_skill", action, message)
            return
        parameters = {parameter.name: parameter for parameter in self.domain.actions[action].parameters}
        for place, term in enumerate(call.arguments):
            slot = (call.name, place)
            if slot == _TAKES_A_ZONE:
                if term in parameters and not self._takes_zones(parameters[term]):
                    message = f"{lead} can only fail: {term} is never a zone of the cell."
                    yield Finding("no_skill", action, f"{message} Give its type under 'zones'.")
            elif term not in parameters:
                if not self._may_name(term, slot):
                    message = f"{lead} can only fail: '{term}' is never the name of a perceived entity."
                    yield Finding("no_skill", action, f"{message} {_fix(slot)}")
            elif why := self._why_never_fits(parameters[term], slot):
                yield Finding("no_skill", action, f"{lead} can only fail: {why}. {_fix(slot)}")
            elif unseen := self._unseen(parameters[term], slot):
                message = f"{lead} fails where {term} is {' or '.join(unseen)}, which is not perceived."
                yield Finding("no_skill", action, f"{message} {_fix(slot)}", serious=False)

    def _takes_zones(self, parameter: Parameter) -> bool:
        return bool(self.binding.zones) and self.domain.accepts(parameter, self.binding.zones)

    def _why_never_fits(self, parameter: Parameter, slot: _Slot) -> str | None:
        """The reason why no entity can fill the slot, or None if one can."""
        named = objects_for(parameter, self.domain, {**self._declared, **self.problem_objects})
        if any(self._may_name(name, slot) for name in named):
            return None
        types = self.binding.types
        selectors = [types[name] for name in types if self.domain.accepts(parameter, name)]
        subject = f"{parameter.name} has type {' or '.join(parameter.types)}"
        if not selectors:
            return f"{subject}, which no perceived entity takes"
        kinds = _KINDS_NEEDED.get(slot)
        if kinds and not any(_may_select(selector, kinds) for selector in selectors):
            return f"{subject}, whose selector picks no {' or '.join(kinds)}"
        return None

    def _unseen(self, parameter: Parameter, slot: _Slot) -> list[str]:
        named = objects_for(parameter, self.domain, self._declared)
        return [name for name in named if not self._may_name(name, slot)]

    @property
    def _declared(self) -> Mapping[str, str]:
        return {**self.domain.constants, **self.binding.objects}

    def _may_name(self, name: str, slot: _Slot) -> bool:
        """A fixture has the name that it was taught under, and any other entity's starts with its colour."""
        if name == TABLE:
            return slot == _TAKES_THE_TABLE
        if name in self.fixtures:
            return True
        if name == self.binding.table or name in self.binding.regions:
            return False
        if _KINDS_NEEDED.get(slot) == ("fixture",):
            return False
        return name.partition("_")[0] in COLOR_NAMES


def _may_select(selector: Selector, kinds: Collection[str]) -> bool:
    """A label, or a colour alone, picks entities of any kind."""
    return bool(selector.labels) or not selector.kinds or any(kind in kinds for kind in selector.kinds)


def _fix(slot: _Slot) -> str:
    choices = "a type whose selector under 'types' picks it, a fixture from --config, or a skill of your own"
    if slot == _TAKES_THE_TABLE:
        return f"For the table, call place_on_table. For anything else, use {choices}."
    return f"Use {choices}."
