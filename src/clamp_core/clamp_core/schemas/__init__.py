"""Reading users' YAML against a schema, with errors that name the file, the line and the key."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_core.schemas.document import read_document
from clamp_core.schemas.faults import describe
from clamp_core.schemas.shape import keys_of, type_at

Schema = TypeVar("Schema", bound=BaseModel)
LOWER_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Metres = Annotated[FiniteFloat, Field(ge=-2, le=2)]
Point = tuple[Metres, Metres, Metres]


class Section(BaseModel):
    """A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def read_yaml(source: Source, schema: type[Schema]) -> Schema:
    """Returns the file as an instance of `schema`, or raises `InputError` with a line for each fault.

    Scalars reach the schema as text. A setting that is `null`, `~` or empty counts as not given.
    """
    document = read_document(source)
    try:
        return schema.model_validate(_without_blank_settings(document.content, schema))
    except ValidationError as error:
        raise InputError(describe(error, schema, document)) from error


def _without_blank_settings(value: object, expected: Any) -> object:
    """A blank list item, or a blank under a name of the user's own, stays for the schema to refuse.

    Those have no default, so leaving them out would hide a half-written entry.
    """
    if expected is Path and isinstance(value, str) and not value.strip():
        # As a path, an empty string would be the current folder.
        return None
    if isinstance(value, list):
        return [_without_blank_settings(item, type_at(expected, (at,))) for at, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    settings = keys_of(expected)
    kept = {}
    for key, item in value.items():
        given = _without_blank_settings(item, type_at(expected, (key,)))
        if given is not None or key not in settings:
            kept[key] = given
    return kept
