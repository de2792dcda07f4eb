"""From a scene file to a task for the simulator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from clamp_core.arrays import rotate_z
from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import InputError, suggest
from clamp_core.files import read_source
from clamp_core.plan import Source
from clamp_core.robot.files import load_robot, locate_robot
from clamp_core.robot.model import Robot
from clamp_core.scene import TABLE
from clamp_core.schemas import read_yaml
from clamp_core.schemas.document import Document, KeyPath, read_document
from clamp_sim.mjcf import MarkedZone, read_bare_cell
from clamp_sim.robot_body import default_robot
from clamp_sim.scenes.arranging import SETTLING_SECONDS, arrange
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.scenes.fittings import fitting_for
from clamp_sim.scenes.schema import SceneFile
from clamp_sim.scenes.things import ThingMaker
from clamp_sim.tasks import SimTask
from clamp_sim.world import FLOOR
from clamp_sim.wrist_camera import with_housing


def read_scene(path: Path, robot: Robot | None = None, cell_robot: Robot | None = None) -> SimTask:
    """The table, camera, instruction and goal of a scene file. Paths in it are taken from its folder.

    `robot` takes the place of the scene's own, and `cell_robot` is for a scene that names none.

    The goal stays text, since only the planner reads PDDL. Any other fault raises `InputError` with the
    file and the line.
    """
    source = read_source(path)
    scene = read_yaml(source, SceneFile)
    document = _with_lowered_names(read_document(source))
    try:
        robot = robot or _own_robot(scene, path.parent) or cell_robot or default_robot()
        task = _task_of(scene, path.parent, robot)
    except SceneValueError as error:
        raise InputError(f"{document.place_of(error.keys)}: {'.'.join(error.keys)}: {error}") from error
    return replace(task, goal_formula=_goal_formula(scene, source, document))


def _own_robot(scene: SceneFile, folder: Path) -> Robot | None:
    try:
        return load_robot(locate_robot(scene.robot, folder)) if scene.robot else None
    except InputError as error:
        raise SceneValueError(str(error), "robot") from error


def _task_of(scene: SceneFile, folder: Path, robot: Robot) -> SimTask:
    camera = scene.camera.setup
    if camera.is_on_wrist:
        robot = with_housing(robot, camera)
    _require_free_names(scene, robot)
    _require_on_the_table(scene)
    order = _bases_first(scene)

    fittings = []
    for name, fixture in scene.fixtures.items():
        with _under("fixtures", name):
            plain = Fixture.model_validate(fixture.model_dump(exclude={"taught"}))
            fittings.append(replace(fitting_for(name, plain), is_taught=fixture.taught))
    maker = ThingMaker(folder)
    things = {}
    for name in order:
        with _under("things", name):
            things[name] = maker.make(name, scene.things[name], _towards_robot(scene, name))

    return SimTask(
        instruction=" ".join(scene.instruction.split()),
        goal=(),
        placements=arrange(scene.things, things, fittings, robot),
        fittings=fittings,
        camera=camera,
        zones=[MarkedZone(name, zone.x, zone.y) for name, zone in scene.zones.items()],
        settling_seconds=SETTLING_SECONDS,
        robot=robot,
    )


@contextmanager
def _under(*keys: str) -> Iterator[None]:
    """Puts these keys before those of an error."""
    try:
        yield
    except SceneValueError as error:
        raise SceneValueError(str(error), *keys, *error.keys) from error


def _require_free_names(scene: SceneFile, robot: Robot) -> None:
    parts = [link.name for link in robot.links] + [link.joint.name for link in robot.links if link.joint]
    owners = dict.fromkeys(parts, "a part of the robot")
    owners |= {name: f"the simulator's {name}" for name in (TABLE, FLOOR, "world")}
    for section in ("fixtures", "zones", "things"):
        for name in getattr(scene, section):
            if name in owners:
                raise SceneValueError(f"this is the name of {owners[name]}. Choose another.", section, name)
            owners[name] = f"one of the {section}"


def _require_on_the_table(scene: SceneFile) -> None:
    [table] = read_bare_cell().iterfind(f".//geom[@name='{TABLE}']")
    center, half_size = (np.array(table.attrib[key].split()[:2], float) for key in ("pos", "size"))
    low = center - half_size
    high = center + half_size
    points = {("things", name, "at"): entry.at for name, entry in scene.things.items() if entry.at}
    points |= {
        ("fixtures", name, "body"): fixture.body.center[:2] for name, fixture in scene.fixtures.items()
    }
    for keys, point in points.items():
        if np.any(np.abs(point - center) >= half_size):
            raise SceneValueError(
                f"[{point[0]:g}, {point[1]:g}] is off the table, which has x from {low[0]:g} to {high[0]:g} "
                f"and y from {low[1]:g} to {high[1]:g}.",
                *keys,
            )


def _bases_first(scene: SceneFile) -> list[str]:
    """The things' names, with each after the one that it starts on or in."""
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(scene.things, ()))
    for name, entry in scene.things.items():
        if entry.base is not None:
            with _under("things", name, entry.base_key):
                _require_usable_base(scene, name, entry.base)
            sorter.add(name, entry.base)
    try:
        return [name for name in sorter.static_order() if name in scene.things]
    except CycleError as error:
        cycle = error.args[1]
        message = f"each of {' -> '.join(reversed(cycle))} rests on the next. Give one of them 'at' instead."
        raise SceneValueError(message, "things", cycle[0], scene.things[cycle[0]].base_key) from error


def _require_usable_base(scene: SceneFile, name: str, base: str) -> None:
    if base == TABLE or base in scene.zones:
        raise SceneValueError("for a place on the table, give 'at: [x, y]' instead.")
    if base in scene.fixtures:
        is_fixed = False
    elif base in scene.things:
        is_fixed = scene.things[base].fixed
    else:
        others = {*scene.things, *scene.fixtures} - {name}
        hint = suggest(base, others) if others else "Add it to the things."
        raise SceneValueError(f"nothing is named '{base}'. {hint}")
    if scene.things[name].fixed and not is_fixed:
        raise SceneValueError(f"a fixed thing cannot rest on {base}, which can move. Remove 'fixed'.")


def _towards_robot(scene: SceneFile, name: str) -> tuple[float, float]:
    """In the thing's own frame. What rests on another has that one's place, and by default its yaw."""
    entry = scene.things[name]
    yaw = entry.yaw
    while entry.base in scene.things:
        entry = scene.things[entry.base]
        yaw = entry.yaw if yaw is None else yaw
    place = entry.at or scene.fixtures[entry.base or ""].body.center[:2]
    x, y, _ = rotate_z(-np.array([*place, 0]), -(yaw or 0.0))
    return x, y


def _with_lowered_names(document: Document) -> Document:
    """So that the schema's lower-case names find their lines."""
    lines: dict[KeyPath, int] = {}
    for keys, line in document.lines.items():
        lines[tuple(str(key).lower() for key in keys)] = line
    return replace(document, lines=lines)


def _goal_formula(scene: SceneFile, source: Source, document: Document) -> Source | None:
    """After enough empty lines that the planner's errors name the scene file's own."""
    words = scene.goal.split()
    if not words:
        return None
    lines_before = document.lines.get(("goal",), 1) - 1
    key_line = source.text.split("\n")[lines_before]
    if words[0] not in key_line:
        # It is a block, which begins under its key.
        lines_before += 1
    return Source("\n" * lines_before + scene.goal, source.name)
