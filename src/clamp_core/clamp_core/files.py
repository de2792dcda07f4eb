"""Reading users' text and YAML files, with errors that name the file."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from clamp_core.errors import InputError
from clamp_core.plan import Source

MAX_TEXT_BYTES = 8_000_000
_MAX_YAML_BYTES = 100_000

Schema = TypeVar("Schema", bound=BaseModel)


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


def read_text(path: Path, errors: str = "strict") -> str:
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            text = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB for a text file.")
    return text


def read_source(path: Path) -> Source:
    return Source(read_text(path), str(path))


def read_pddl(path: Path) -> Source:
    """Comments may be in any encoding: the reader refuses a stray byte only in a name."""
    return Source(read_text(path, errors="replace"), str(path))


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


def state_folder(name: str) -> Path:
    """For what must outlive a process, readable by this user alone."""
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "clamp", name)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
