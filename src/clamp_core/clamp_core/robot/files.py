"""Loads a robot: a bundled one by its name, or the user's own from a robot file, a URDF or an MJCF."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.robot.assemble import assemble
from clamp_core.robot.description import Description
from clamp_core.robot.formats.mjcf import describe_mjcf
from clamp_core.robot.formats.srdf import with_srdf
from clamp_core.robot.formats.urdf import describe_urdf
from clamp_core.robot.formats.xml_file import read_xml
from clamp_core.robot.model import Robot
from clamp_core.robot.robot_file import Placement, RobotFile
from clamp_core.schemas import read_yaml

DEFAULT_ROBOT = "xarm7"
_BUNDLED = Path(__file__).parent / "bundled"
_DESCRIPTIONS = (".urdf", ".xml", ".mjcf", ".xacro", ".srdf")


def bundled_robots() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.yaml"))


def locate_robot(name_or_path: str, folder: Path) -> str:
    """What a file in `folder` means by it: a bundled robot's name, or else a path that holds anywhere."""
    if name_or_path.lower() in bundled_robots():
        return name_or_path.lower()
    return str(_beside(folder, Path(name_or_path)).absolute())


def load_robot(name_or_path: str | Path, needs_gripper: bool = True) -> Robot:
    """Raises `InputError` for a fault in the files. The same robot is returned until its file changes."""
    name = str(name_or_path).lower()
    path = _BUNDLED / f"{name}.yaml" if name in bundled_robots() else _beside(Path(), Path(name_or_path))
    try:
        changed = path.stat().st_mtime_ns
    except (OSError, ValueError) as error:
        raise InputError(
            f"There is no robot '{name_or_path}'. Give the path of a robot file, or one of: "
            f"{', '.join(bundled_robots())}."
        ) from error
    robot = _load(path.absolute(), changed)
    if needs_gripper and robot.gripper is None:
        raise InputError(
            f"{path}: no gripper with two moving fingers is found. In a robot file, name them in "
            "gripper.fingers, or give a bare arm a plain_gripper. See docs/reference/robots.md."
        )
    return robot


def read_urdf(urdf: str | Path, srdf: str | Path | None = None, tool: str | None = None) -> Robot:
    """The robot just as a URDF has it, for planning alone: in its root's frame, with its hard limits.

    It has a gripper only if one is found that fits `tool`.
    """
    description = describe_urdf(Path(urdf), {}, soft_limits=False)
    if srdf is not None:
        description = with_srdf(description, Path(srdf))
    root, *others = description.links
    is_offset = any(link.parent == root.name and not np.allclose(link.origin, np.eye(4)) for link in others)
    file = RobotFile(
        urdf=Path(urdf),
        srdf=None if srdf is None else Path(srdf),
        base=root.name if is_offset else "",
        tool=Placement(link=tool) if tool else None,
    )
    try:
        return assemble(description, file)
    except InputError:
        return assemble(description, file, with_gripper=False)


@lru_cache(maxsize=16)
def _load(path: Path, changed: int) -> Robot:
    is_bare = path.suffix.lower() in _DESCRIPTIONS
    file = _file_for(path) if is_bare else _read_robot_file(path)
    description = _describe(file)
    try:
        return assemble(description, file)
    except InputError as error:
        where = " These keys go in a robot file: see docs/reference/robots.md." if is_bare else ""
        raise InputError(f"{path}: {error}{where}") from error


def _read_robot_file(path: Path) -> RobotFile:
    """Returns it with paths that hold anywhere, and with the keys of the bundled robot that it extends."""
    file = read_yaml(read_source(path), RobotFile)
    given = {key: getattr(file, key) for key in file.model_fields_set}
    given |= {key: _beside(path.parent, given[key]) for key in ("urdf", "srdf", "mjcf") if key in given}
    given["packages"] = {name: _beside(path.parent, folder) for name, folder in file.packages.items()}
    if not file.extends:
        return file.model_copy(update=given)
    if file.extends not in bundled_robots():
        raise InputError(f"{path}: extends must be one of {', '.join(bundled_robots())}.")
    original = _read_robot_file(_BUNDLED / f"{file.extends}.yaml")
    given["shapes"] = original.shapes + file.shapes
    for key in ("limits", "controllers"):
        section = getattr(file, key)
        given[key] = getattr(original, key).model_copy(update=section.model_dump(exclude_unset=True))
    return original.model_copy(update=given)


def _file_for(path: Path) -> RobotFile:
    """What a robot file would say of a description that is given alone."""
    if read_xml(path).tag == "mujoco":
        return RobotFile(mjcf=path)
    srdf = path.with_suffix(".srdf")
    return RobotFile(urdf=path, srdf=srdf if srdf.is_file() else None)


def _describe(file: RobotFile) -> Description:
    if file.urdf:
        description = describe_urdf(file.urdf, file.packages)
    else:
        assert file.mjcf, "a robot file has one or the other"
        description = describe_mjcf(file.mjcf)
    return with_srdf(description, file.srdf) if file.srdf else description


def _beside(folder: Path, given: Path) -> Path:
    # Path.expanduser raises for an unknown user, where a shell leaves the name as it is.
    return folder / os.path.expanduser(given)  # noqa: PTH111
