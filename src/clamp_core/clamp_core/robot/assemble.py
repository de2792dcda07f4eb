"""Makes a `Robot` of a description and a robot file, and infers what the file leaves out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from clamp_core.arrays import Floats, Vector3
from clamp_core.errors import InputError
from clamp_core.robot.controllers import Controllers
from clamp_core.robot.description import Description, Pairs
from clamp_core.robot.fingers import Fingers, driven_fingers, find_fingers
from clamp_core.robot.grippers import measure_gripper, tool_between
from clamp_core.robot.home import check_home_is_free, found_home, given_home
from clamp_core.robot.links import Gripper, Link, Shape
from clamp_core.robot.model import Robot
from clamp_core.robot.origins import origin_of
from clamp_core.robot.plain_gripper import with_plain_gripper
from clamp_core.robot.robot_file import (
    ControllerSettings,
    ExtraShape,
    GripperSettings,
    LimitSettings,
    RobotFile,
)
from clamp_core.robot.self_collision import always_touching, built_together, neighbours, touching_at_home

DEFAULT_ACCELERATION = 3.0


def assemble(description: Description, file: RobotFile, with_gripper: bool = True) -> Robot:
    """The robot has no gripper if none is found. Errors do not name the robot file."""
    if file.gripper and file.plain_gripper:
        raise InputError("give either 'gripper', for one in the description, or 'plain_gripper'.")
    settings = file.gripper or GripperSettings()
    names = settings.fingers
    if file.plain_gripper:
        description, names = with_plain_gripper(description, file.plain_gripper)
    elif with_gripper and not names:
        names = find_fingers(description)
    description = _with_extra_shapes(description, file.shapes)
    description = _with_origins(description, file.origins)
    for name, (lower, upper) in file.limits.position.items():
        description = description.with_joints(replace(description.joint(name), lower=lower, upper=upper))
    fingers = None
    if names:
        description, fingers = driven_fingers(description, names, settings)
    description, tool = _with_tool(description, file, fingers)
    description = description.rooted_at(_base(description, file.base, tool))
    description = _with_arm_limits(description, file.limits, tool)
    gripper = measure_gripper(description, fingers, tool, settings.max_gap) if fingers else None
    arm = description.joints_to(tool)
    robot = Robot(
        file.name or description.name,
        description.links,
        tool,
        gripper,
        home=np.array([(joint.lower + joint.upper) / 2 for joint in arm]),
        max_acceleration=_each(file.limits.acceleration or (DEFAULT_ACCELERATION,), len(arm), "acceleration"),
        controllers=_controllers(file.controllers, gripper),
    )
    return _with_home_and_pairs(robot, description, file)


def _with_home_and_pairs(robot: Robot, description: Description, file: RobotFile) -> Robot:
    """Pairs of links are sampled only if the robot file does not list them, since that takes time."""
    listed = _listed_pairs(description, file)
    # What was known of a link does not hold once more is put on it.
    enlarged = {extra.link for extra in file.shapes}
    trusted = frozenset(pair for pair in listed if not pair & enlarged)
    needs_sampling = file.never_colliding is None or trusted != listed
    # An SRDF that leaves a pair in means it to be checked, but knows nothing of what is added here.
    srdf_has_all = bool(file.srdf and listed) and not (file.plain_gripper or file.shapes)
    robot = replace(robot, never_colliding=trusted | built_together(robot) | neighbours(robot))
    if needs_sampling:
        robot = replace(robot, never_colliding=robot.never_colliding | always_touching(robot))
    home = given_home(robot, description, file.home) if file.home else found_home(robot, description)
    robot = replace(robot, home=home)
    if needs_sampling:
        if not srdf_has_all:
            robot = replace(robot, never_colliding=robot.never_colliding | touching_at_home(robot))
        if file.home:
            check_home_is_free(robot)
    return robot


def _with_origins(description: Description, positions: Mapping[str, Vector3]) -> Description:
    for name, position in positions.items():
        link = description.link(name)
        origin = link.origin.copy()
        origin[:3, 3] = position
        description = description.with_links(replace(link, origin=origin))
    return description


def _with_extra_shapes(description: Description, extras: tuple[ExtraShape, ...]) -> Description:
    for extra in extras:
        link = description.link(extra.link)
        shape = Shape(extra.shape, origin_of(extra.xyz, extra.rpy), extra.size)
        description = description.with_links(replace(link, shapes=(*link.shapes, shape)))
    return description


def _with_tool(description: Description, file: RobotFile, fingers: Fingers | None) -> tuple[Description, str]:
    if file.tool:
        parent = description.link(file.tool.link).name
        origin = origin_of(file.tool.xyz, file.tool.rpy)
    elif fingers:
        parent = fingers.palm
        origin = tool_between(description, fingers)
    else:
        return description, _end_of_arm(description)
    if np.array_equal(origin, np.eye(4)):
        return description, parent
    tool = Link(description.unused_name("tool_point"), parent, origin)
    return description.with_links(tool), tool.name


def _end_of_arm(description: Description) -> str:
    """The link behind the most joints, of those at which the SRDF's groups end, or else of all."""
    names = description.tips or tuple(link.name for link in description.links)
    unmimicked = [name for name in names if not any(joint.mimic for joint in description.joints_to(name))]
    end = max(unmimicked or names, key=lambda name: len(description.joints_to(name)))
    fingers = find_fingers(description)
    if fingers:
        palm = description.common_ancestor(*fingers)
        if description.joints_to(palm) == description.joints_to(end)[:-1]:
            return palm
    return end


def _base(description: Description, given: str, tool: str) -> str:
    """A link named `world` is the robot's surroundings, not its base."""
    path = description.path_to(tool)
    if given and description.link(given) not in path[:-1]:
        raise InputError(f"base must be a link that carries the tool, such as '{path[0].name}'.")
    if not given and path[0].name.lower() == "world" and len(path) > 1 and path[1].joint is None:
        return path[1].name
    return given or path[0].name


def _with_arm_limits(description: Description, limits: LimitSettings, tool: str) -> Description:
    arm = description.joints_to(tool)
    if not arm:
        raise InputError(f"no joint moves '{tool}'. The tool must be a link at the end of the arm.")
    for joint in arm:
        if joint.mimic:
            raise InputError(f"'{joint.name}' lies between the base and the tool, so it cannot be a mimic.")
        if joint.lower >= joint.upper:
            raise InputError(f"'{joint.name}' has no range. Give it one, low first, under limits.position.")
    if not limits.velocity:
        return description
    velocities = _each(limits.velocity, len(arm), "velocity")
    changed = [replace(joint, velocity=float(speed)) for joint, speed in zip(arm, velocities, strict=True)]
    return description.with_joints(*changed)


def _each(values: tuple[float, ...], joints: int, key: str) -> Floats:
    if len(values) not in (1, joints):
        raise InputError(f"limits.{key} must be one number, or one for each of the {joints} joints.")
    return np.ones(joints) * values


def _listed_pairs(description: Description, file: RobotFile) -> Pairs:
    pairs = set(description.excluded)
    for name, others in (file.never_colliding or {}).items():
        pairs |= {frozenset((description.link(name).name, description.link(other).name)) for other in others}
    names = {link.name for link in description.links}
    return frozenset(pair for pair in pairs if len(pair) == 2 and pair <= names)


def _controllers(settings: ControllerSettings, gripper: Gripper | None) -> Controllers:
    controllers = Controllers(settings.arm_action, settings.gripper_action, max_effort=settings.max_effort)
    if gripper is None:
        return controllers
    return replace(
        controllers,
        gripper_joint=settings.gripper_joint or gripper.joint,
        open_command=float(gripper.positions[-1]) if settings.open is None else settings.open,
        shut_command=float(gripper.positions[0]) if settings.shut is None else settings.shut,
    )
