"""The controller's side of the xArm TCP protocol, as firmware 1.11.100 and later speak it."""

import math
import struct
from enum import IntEnum

from clamp_core.cell.address import EMULATOR_SERIAL
from clamp_sim.arm import MAX_GAP
from clamp_sim.emulator.controller import PULSES_OPEN, STOPPED, Controller

_ERROR, _WARNING, _NOT_READY, _INVALID = 0x40, 0x20, 0x10, 0x08
_UNKNOWN_COMMAND, _BAD_PARAMETER = 13, 12
_READ, _WRITE = 3, 16
_GRIPPER_ERROR, _GRIPPER_ENABLE, _GRIPPER_CLEAR, _GRIPPER_TARGET, _GRIPPER_POSITION = (
    0x000F,
    0x0100,
    0x0109,
    0x0700,
    0x0702,
)
_POSE_BYTES = 24
_ONLY_CHECK = 42
_NO_PATH = 25
_WRAPS_IK = (2, 7, 103)


class Register(IntEnum):
    VERSION = 1
    SERIAL = 2
    ENABLE = 11
    SET_STATE = 12
    GET_STATE = 13
    QUEUE = 14
    GET_ERROR = 15
    CLEAR_ERROR = 16
    CLEAR_WARNING = 17
    SET_MODE = 19
    MOVE_LINE = 21
    TOOL_OFFSET = 35
    LOAD = 36
    SENSITIVITY = 37
    POSE = 41
    JOINTS = 42
    IK = 43
    REDUCED_SPEED = 47
    REDUCED_MODE = 50
    SELF_COLLISION = 77
    TOOL_MODEL = 78
    SIMULATION = 79
    GRIPPER = 124
    FEEDBACK_CHECK = 253
    FEEDBACK_TYPE = 254


def reply(controller: Controller, header: bytes, register: int, payload: bytes) -> bytes:
    """`header` is the request's transaction and protocol numbers."""
    try:
        body = _answer(controller, register, payload)
    except (struct.error, IndexError):
        controller.warning, body = _BAD_PARAMETER, b""
    return frame(controller, header, register, body)


def frame(controller: Controller, header: bytes, register: int, body: bytes | None) -> bytes:
    flags = {
        _ERROR: controller.error,
        _WARNING: controller.warning,
        _NOT_READY: not controller.ready,
        _INVALID: body is None,
    }
    status = sum(flag for flag, is_set in flags.items() if is_set)
    return header + struct.pack(">HBB", len(body or b"") + 2, register, status) + (body or b"")


def describe(register: int, payload: bytes) -> str:
    """A word for the log, if the request makes something move, stop or resume."""
    if register == Register.GRIPPER:
        return "grip" if payload[2:5] == struct.pack(">BH", _WRITE, _GRIPPER_TARGET) else ""
    if register == Register.SET_STATE:
        return {b"\0": "resume", bytes([STOPPED]): "stop"}.get(payload, "")
    if register == Register.MOVE_LINE and _is_dry_run(payload):
        return ""
    words: dict[int, str] = {
        Register.MOVE_LINE: "move",
        Register.CLEAR_ERROR: "clear",
        Register.ENABLE: "enable",
    }
    return words.get(register, "")


def _answer(c: Controller, register: int, payload: bytes) -> bytes | None:
    """None for a result that is not valid."""
    match register:
        case Register.VERSION | Register.SERIAL:
            firmware = ".".join(map(str, c.firmware))
            return f"7,7,XS1303,{EMULATOR_SERIAL},v{firmware}".encode().ljust(40, b"\0")
        case Register.GET_STATE:
            return bytes([c.state])
        case Register.QUEUE:
            return struct.pack(">H", len(c.moves))
        case Register.GET_ERROR:
            return bytes([c.error, c.warning])
        case Register.POSE:
            return struct.pack("<6f", *c.pose)
        case Register.JOINTS:
            return struct.pack("<7f", *c.joints)
        case Register.IK:
            return _inverse_kinematics(c, payload)
        case Register.GRIPPER:
            return _gripper(c, payload)
        case Register.MOVE_LINE:
            return _move_line(c, payload)
        case Register.FEEDBACK_CHECK | Register.FEEDBACK_TYPE if c.has_feedback:
            return b""
    _set(c, register, payload)
    return b""


def _move_line(c: Controller, payload: bytes) -> bytes:
    """The last byte of the answer is the result of a dry run."""
    *pose, speed, acceleration = struct.unpack_from("<8f", payload)
    if _is_dry_run(payload):
        return bytes([0, 0, 0 if c.waypoints_to(pose) else _NO_PATH])
    c.move_line(pose, speed, acceleration)
    return bytes(3)


def _is_dry_run(payload: bytes) -> bool:
    return any(payload[_ONLY_CHECK : _ONLY_CHECK + 1])


def _inverse_kinematics(c: Controller, payload: bytes) -> bytes | None:
    """On new firmware the pose may be followed by whether to wrap the angles, and by angles to start from."""
    pose, options = struct.unpack_from("<6f", payload), payload[_POSE_BYTES:]
    start = struct.unpack_from("<7f", options, 1) if len(options) > 1 else ()
    if not (waypoints := c.waypoints_to(pose, start)):
        return None
    angles = list(waypoints[-1])
    if c.firmware >= _WRAPS_IK and options[:1] != b"\0":
        angles = [math.remainder(angle, math.tau) for angle in angles]
    return struct.pack("<7f", *angles)


def _set(c: Controller, register: int, payload: bytes) -> None:
    match register:
        case Register.SET_STATE:
            c.set_state(payload[0])
        case Register.ENABLE:
            c.enabled = bool(payload[1]) and not c.error
            c.reconfigure()
        case Register.CLEAR_ERROR:
            c.error = 0
            c.reconfigure()
        case Register.CLEAR_WARNING:
            c.warning = 0
        case Register.SET_MODE:
            c.mode = payload[0]
            c.reconfigure()
        case Register.TOOL_OFFSET:
            c.tool_offset = list(struct.unpack_from("<6f", payload))
            c.reconfigure()
        case Register.LOAD:
            c.load = list(struct.unpack_from("<4f", payload))
            c.reconfigure()
        case Register.SENSITIVITY:
            c.sensitivity = payload[0]
            c.reconfigure()
        case Register.REDUCED_SPEED:
            (c.reduced_speed,) = struct.unpack_from("<f", payload)
        case Register.REDUCED_MODE:
            c.reduced = bool(payload[0])
        case Register.SELF_COLLISION:
            c.detects_self_collision = bool(payload[0])
        case Register.TOOL_MODEL:
            c.tool_model = payload[-1]
            c.tool_model_sizes = list(struct.unpack("<6f", payload[:-1].ljust(_POSE_BYTES, b"\0")))
        case Register.SIMULATION:
            c.simulate(bool(payload[0]))
        case _:
            c.warning = _UNKNOWN_COMMAND


def _gripper(c: Controller, payload: bytes) -> bytes:
    """Modbus with no checksum, after the id of the host."""
    function, address, count = struct.unpack_from(">BHH", payload, 2)
    if function == _READ:
        values = {
            _GRIPPER_ERROR: c.gripper_error,
            _GRIPPER_POSITION: round(c.finger_gap / MAX_GAP * PULSES_OPEN),
        }
        return (
            payload[:3]
            + bytes([2 * count % 256])
            + values.get(address, 0).to_bytes(2 * count, "big", signed=True)
        )
    value = int.from_bytes(payload[8:], "big", signed=True)
    if address == _GRIPPER_TARGET:
        c.gripper_target = value / PULSES_OPEN * MAX_GAP
    elif address == _GRIPPER_ENABLE:
        c.gripper_enabled = bool(value) and not c.gripper_error
    elif address == _GRIPPER_CLEAR:
        c.gripper_error = 0
    return payload[:7]
