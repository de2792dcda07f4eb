"""Reading users' YAML against a schema, with errors that name the file and the key."""

from collections.abc import Hashable
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, ValidationError

from clamp_core.errors import InputError
from clamp_core.plan import Source

_MAX_YAML_BYTES = 100_000

Schema = TypeVar("Schema", bound=BaseModel)
LOWER_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Metres = Annotated[FiniteFloat, Field(ge=-2, le=2)]
Point = tuple[Metres, Metres, Metres]


class Section(BaseModel):
    """A misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class _TextLoader(yaml.BaseLoader):
    """Leaves scalars as text for the schema to convert, since YAML 1.1 would read `on` as true."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen: dict[str, yaml.Node] = {}
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and seen.setdefault(key.value, key) is not key:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


def read_yaml(source: Source, schema: type[Schema]) -> Schema:
    if len(source.text) > _MAX_YAML_BYTES:
        raise InputError(f"{source.name} is over the limit of {_MAX_YAML_BYTES // 1000} kB for YAML.")
    try:
        return schema.model_validate(yaml.load(source.text, Loader=_TextLoader) or {})
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'])) or 'top level'}: {e['msg']}" for e in error.errors())
        raise InputError(f"{source.name}: {'; '.join(faults)}.") from error
