"""The YAML file that says which ROS action or service does each of a domain's actions."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import Field, model_validator

from clamp_core.errors import InputError, suggest
from clamp_core.plan import Source, Step
from clamp_core.schemas import Section, read_yaml
from clamp_planner.binding.schema import PddlName
from clamp_planner.pddl.model import DURATION_VARIABLE, Domain

STEP_TYPE = "clamp_msgs/action/DoStep"

_REFERENCE = re.compile(r"(\?[^\s.]+)(?:\.(\w+))?")


class Server(Section):
    action: str = ""
    service: str = ""
    type: str = Field(default=STEP_TYPE, pattern=r"^\w+/(action|srv)/\w+$")
    request: dict[str, Any] = {}
    """The fields of the goal or the request. `?room` is the object's name, and `?room.pose` its data."""
    attempts: int = Field(default=1, ge=1, le=100)
    timeout: float = Field(default=600.0, gt=0, le=86_400)

    @model_validator(mode="after")
    def _one_kind(self) -> "Server":
        if bool(self.action) == bool(self.service):
            raise ValueError("give exactly one of action and service")
        if ("/srv/" in self.type) != bool(self.service):
            example = "std_srvs/srv/Trigger" if self.service else "nav2_msgs/action/NavigateToPose"
            raise ValueError(f"give a type of that kind, such as {example}")
        return self


class Servers(Section):
    """The whole file."""

    actions: dict[PddlName, Server]
    data: dict[PddlName, dict[str, Any]] = {}
    """For each object, what requests may need to know of it."""

    def request_for(self, step: Step, domain: Domain) -> dict[str, Any]:
        """Its fields, with the step's objects filled in. Raises `InputError` if some data is missing."""
        variables = (parameter.name for parameter in domain.actions[step.action].parameters)
        values = dict(zip(variables, step.arguments, strict=True))
        values[DURATION_VARIABLE] = repr(step.duration or 0.0)
        server = self.actions[step.action]
        usual = {
            "action": step.action,
            "arguments": list(step.arguments),
            "duration": values[DURATION_VARIABLE],
        }
        return {**(usual if server.type == STEP_TYPE else {}), **self._filled(server.request, values)}

    def _filled(self, template: Any, values: Mapping[str, str]) -> Any:
        if isinstance(template, dict):
            return {key: self._filled(value, values) for key, value in template.items()}
        if isinstance(template, list):
            return [self._filled(item, values) for item in template]
        reference = _REFERENCE.fullmatch(template) if isinstance(template, str) else None
        if reference is None:
            return template
        variable, key = reference[1].lower(), reference[2]
        if variable not in values:
            raise InputError(f"unknown variable '{variable}'. {suggest(variable, values)}")
        name = values[variable]
        if key and key not in self.data.get(name, {}):
            raise InputError(f"'{template}' needs the {key} of '{name}'. Add it under data.{name}.")
        return self.data[name][key] if key else name


def read_servers(source: Source, domain: Domain) -> Servers:
    """Raises `InputError` if the file is malformed, or names an action that the domain lacks."""
    servers = read_yaml(source, Servers)
    for name in servers.actions:
        if name not in domain.actions:
            raise InputError(f"{source.name}: unknown action '{name}'. {suggest(name, domain.actions)}")
    return servers
