"""What a pydantic schema expects at each place of a document."""

from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel, RootModel

from clamp_core.schemas.document import KeyPath


def bare(annotation: Any) -> Any:
    """Strips `Annotated` and `| None` from a type. A choice among several types is left as it is."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is Annotated:
        return bare(arguments[0])
    if origin in (Union, UnionType):
        choices = [choice for choice in arguments if choice is not NoneType]
        return bare(choices[0]) if len(choices) == 1 else annotation
    if origin is None and isinstance(annotation, type) and issubclass(annotation, RootModel):
        return bare(annotation.model_fields["root"].annotation)
    return annotation


def keys_of(annotation: Any) -> dict[str, Any]:
    """The keys that a model takes, each with its type. Other types have none."""
    model = bare(annotation)
    if get_origin(model) or not (isinstance(model, type) and issubclass(model, BaseModel)):
        return {}
    keys: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        spellings = alias.choices if isinstance(alias, AliasChoices) else [alias or name]
        keys |= {spelling: field.annotation for spelling in spellings if isinstance(spelling, str)}
    return keys


def type_at(annotation: Any, location: KeyPath) -> Any:
    """Returns the type expected at `location` within `annotation`, or `Any` if it does not say."""
    expected = bare(annotation)
    if not location:
        return expected
    step = location[0]
    origin = get_origin(expected)
    arguments = get_args(expected)
    inner: Any = keys_of(expected).get(str(step), Any)
    if origin is dict:
        inner = arguments[1]
    elif origin is list or (origin is tuple and arguments[-1] is Ellipsis):
        inner = arguments[0]
    elif origin is tuple and isinstance(step, int) and step < len(arguments):
        inner = arguments[step]
    return type_at(inner, location[1:])


def homes_of(key: str, schema: Any, location: KeyPath = ()) -> Iterator[KeyPath]:
    """The sections that take this key."""
    for name, annotation in keys_of(schema).items():
        if name == key:
            yield location
        if name not in location:
            yield from homes_of(key, annotation, (*location, name))
