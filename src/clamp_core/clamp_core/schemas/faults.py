"""Pydantic's findings in plain words: the file, the line, the key, and the fix."""

from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from clamp_core.errors import suggest
from clamp_core.schemas.document import Document, KeyPath
from clamp_core.schemas.shape import homes_of, keys_of, type_at

_MOST_FAULTS = 5
_LONGEST_QUOTE = 40
_KEY_ITSELF = "[key]"
_EXPECTED = {
    "float_parsing": "a plain number, such as 0.25, with no unit or comma",
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_from_float": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "one piece of text",
    "path_type": "a path",
    "list_type": "a list, written as [a, b] or with '- ' before each item",
    "tuple_type": "a list, written as [a, b] or with '- ' before each item",
    "dict_type": "a mapping, written as 'key: value' with a space after the colon",
    "model_type": "a mapping, written as 'key: value' with a space after the colon",
    "greater_than": "over {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "under {lt:g}",
    "less_than_equal": "at most {le:g}",
    "string_too_long": "at most {max_length} characters long",
    "literal_error": "{expected}",
}


def describe(error: ValidationError, schema: type[BaseModel], document: Document) -> str:
    """Returns a line for each of the first few faults, with its file and line number."""
    # A misspelt key comes first, since it is often why another is missing.
    faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    told = [f"{document.place_of(fault['loc'])}: {_sentence(fault, schema, document)}" for fault in faults]
    lines = list(dict.fromkeys(told))
    if len(lines) > _MOST_FAULTS:
        lines[_MOST_FAULTS:] = [f"There are {len(lines) - _MOST_FAULTS} more."]
    return "\n".join(lines)


def _sentence(fault: ErrorDetails, schema: type[BaseModel], document: Document) -> str:
    kind = fault["type"]
    location = fault["loc"]
    given = fault["input"]
    context = fault.get("ctx", {})
    name = _name(location, document)
    if kind == "extra_forbidden":
        return _unknown_key(location, schema, document)
    if kind == "missing" and isinstance(location[-1], int):
        count = len(get_args(type_at(schema, location[:-1]))) or "more"
        parent = _name(location[:-1], document)
        return f"{parent} must have {count} values, not {len(given)}. Put a comma between each two."
    if kind == "missing" and location not in document.lines:
        return f"{name} is missing. Add it."
    if kind == "missing":
        return f"{name} has no value. Give it one."
    if given is None:
        return f"{name} has no value. Give it one, or remove it."
    if kind == "too_long":
        return f"{name} must have at most {context['max_length']} values, not {len(given)}."
    if kind == "too_short":
        return f"{name} must have at least {context['min_length']} values, not {len(given)}."
    if kind in _EXPECTED:
        expected = _EXPECTED[kind].format(**context)
        return f"{name} must be {expected}, not {_quoted(given)}.{_hint(type_at(schema, location), given)}"
    # A validator of our own has said it already.
    reason = str(context["error"]) if kind == "value_error" else fault["msg"]
    reason = f"{reason.rstrip('.')}."
    return f"{name}: {reason}" if location else reason


def _unknown_key(location: KeyPath, schema: type[BaseModel], document: Document) -> str:
    section = location[:-1]
    key = str(location[-1])
    known = keys_of(type_at(schema, section))
    unknown = f"{_name(section, document)} takes no key {_quoted(key)}."
    if homes := [".".join(map(str, home)) for home in homes_of(key, schema)]:
        places = " or ".join(f"under {home}" if home else "at the top level" for home in homes)
        return f"{unknown} It belongs {places}: check its indentation."
    if ":" in key:
        return f"{unknown} Put a space after the colon."
    if get_close_matches(key.lower(), known):
        return f"{unknown} {suggest(key.lower(), known)}"
    return f"{unknown} Its keys are {', '.join(known)}." if known else f"{unknown} Remove it."


def _hint(expected: Any, given: object) -> str:
    if keys := keys_of(expected):
        return f" Its keys are {', '.join(keys)}."
    if get_origin(expected) is Literal and isinstance(given, str):
        choices = [str(choice) for choice in get_args(expected)]
        if get_close_matches(given.lower(), choices):
            return f" {suggest(given.lower(), choices)}"
    return ""


def _name(location: KeyPath, document: Document) -> str:
    """Such as `limits.keep_out (item 2).low`."""
    name = ""
    for depth, step in enumerate(location, start=1):
        if isinstance(step, str) and step != _KEY_ITSELF:
            name += f".{step}"
        # A single value that stands for a list of one is no item to its writer.
        elif isinstance(step, int) and location[:depth] in document.lines:
            name += f" (item {step + 1})"
    return name.lstrip(". ") or "the file"


def _quoted(given: object) -> str:
    if isinstance(given, dict):
        return "a mapping"
    if isinstance(given, list):
        return "a list"
    text = str(given)
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")
