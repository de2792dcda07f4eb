"""Messages of any type, to and from the nested text that YAML gives."""

import re
from importlib import import_module
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from clamp_core.errors import InputError, suggest

_SEQUENCE = re.compile(r"sequence<(?P<item>.+?)(?:, (?P<most>\d+))?>")
_ARRAY = re.compile(r"(?P<item>.+)\[(?P<count>\d+)\]")
_MOST_ITEMS_SHOWN = 20


def interface(name: str) -> Any:
    """The class for a name such as `std_srvs/srv/Trigger`. Raises `InputError` if it is not installed."""
    package, kind, title = name.split("/")
    try:
        return getattr(import_module(f"{package}.{kind}"), title)
    except (ImportError, AttributeError) as error:
        raise InputError(f"The type {name} is not installed. Check it, and source its workspace.") from error


def message_of(message_type: Any, fields: Any, where: str) -> Any:
    """Raises `InputError`, which starts with `where`, for a field that is unknown or does not fit."""
    declared = message_type.get_fields_and_field_types()
    if not isinstance(fields, dict):
        raise InputError(f"{where}: give the fields of a {message_type.__name__}: {', '.join(declared)}.")
    for name in fields:
        if name not in declared:
            raise InputError(f"{where}: unknown field '{name}'. {suggest(name, declared)}")
    return message_type(**{name: _value(declared[name], v, f"{where}.{name}") for name, v in fields.items()})


def fields_of(value: Any) -> Any:
    """A message as plain data. Long lists are cut short."""
    if hasattr(value, "get_fields_and_field_types"):
        return {name: fields_of(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, str | int | float):
        return value
    return value.item() if isinstance(value, np.generic) else list(map(fields_of, value[:_MOST_ITEMS_SHOWN]))


def _value(declared: str, given: Any, where: str) -> Any:
    if listed := _SEQUENCE.fullmatch(declared) or _ARRAY.fullmatch(declared):
        count, most = (listed.groupdict().get(key) for key in ("count", "most"))
        is_list = isinstance(given, list)
        if not is_list or (count and len(given) != int(count)) or (most and len(given) > int(most)):
            raise InputError(f"{where}: give a list that fits {declared}.")
        return [_value(listed["item"], item, where) for item in given]
    if "/" in declared:
        return message_of(interface(declared.replace("/", "/msg/")), given, where)
    try:
        value = TypeAdapter(_python_type(declared)).validate_python(given)
    except ValidationError as error:
        raise InputError(f"{where}: '{given}' does not fit {declared}.") from error
    return bytes([value]) if declared == "octet" else value


def _python_type(declared: str) -> Any:
    if "int" in declared or declared == "octet":
        limits = np.iinfo("uint8" if declared == "octet" else declared)
        return Annotated[int, Field(ge=limits.min, le=limits.max)]
    return {"boolean": bool, "float": float, "double": float}.get(declared, str)
