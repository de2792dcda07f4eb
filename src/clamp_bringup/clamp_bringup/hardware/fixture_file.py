"""Saves a fixture, a rack or a zone that has been taught in the cell's configuration file."""

import json
from pathlib import Path
from typing import Any

import yaml

from clamp_bringup.hardware.yaml_edit import with_value
from clamp_core.cell.settings import CellConfig
from clamp_core.errors import InputError
from clamp_core.files import write_text
from clamp_core.plan import Source
from clamp_core.schemas import read_yaml
from clamp_core.schemas.document import read_document

_SET_BY_HAND = {"gap", "handle_radius"}


def save_fixture(path: Path, name: str, settings: dict[str, Any], section: str = "fixtures") -> None:
    """Adds `name` to the section, or replaces it. Nothing else in the file changes, and no comment is lost.

    What teaching does not measure, such as `gap`, keeps its old value. If the fixture cannot be saved, the
    file stays as it was, and the `InputError` has the settings to copy.
    """
    # Read as text, the file would lose its byte order mark and its line endings.
    original = Source(path.read_bytes().decode(), str(path))
    config = read_yaml(original, CellConfig)
    if section == "fixtures" and name in config.fixtures:
        settings = settings | config.fixtures[name].model_dump(include=_SET_BY_HAND, exclude_unset=True)
    entries = getattr(config, section) | _as_entries(section, {name: settings})
    expected = config.model_copy(update={section: entries})

    by_hand = f"Put this under '{section}' by hand: {name}: {json.dumps(settings)}"
    unsafe = InputError(f"Cannot edit {path} safely. {by_hand}")
    try:
        text = with_value(original.text, (section, _as_spelt_in(original, section, name)), settings)
        edited = read_yaml(Source(text, str(path)), CellConfig)
    except (yaml.YAMLError, InputError) as error:
        raise unsafe from error
    if edited != expected:
        raise unsafe
    try:
        write_text(path, text)
    except InputError as error:
        raise InputError(f"{error} {by_hand}") from error


def _as_entries(section: str, entries: dict[str, Any]) -> Any:
    source = Source(json.dumps({section: entries}), "What was taught does not fit, so nothing is saved")
    return getattr(read_yaml(source, CellConfig), section)


def _as_spelt_in(source: Source, section: str, name: str) -> str:
    """The file may have the name with capitals."""
    content = read_document(source).content
    assert isinstance(content, dict), "it has been read as a configuration"
    spellings = content.get(section) or ()
    return next((str(key) for key in spellings if key.lower() == name), name)
