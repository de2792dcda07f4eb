"""The controller's side of the xArm TCP protocol, as firmware 1.11.100 speaks it."""

import struct
from enum import IntEnum

from clamp_core.address import EMULATOR_SERIAL
from clamp_sim.arm import MAX_GAP
from clamp_sim.emulator.controller import PULSES_OPEN, RECONFIGURED, STOPPED, Controller

_VERSION = f"7,7,XS1303,{EMULATOR_SERIAL},v1.11.100".encode().ljust(40, b"\0")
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
_REPORT_BYTES = 245
_IK_SPEED = 500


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
    GRIPPER = 124


def reply(controller: Controller, header: bytes, register: int, payload: bytes) -> bytes:
    """`header` is the request's transaction and protocol numbers."""
    try:
        body = _answer(controller, register, payload)
    except (struct.error, IndexError):
        controller.warning, body = _BAD_PARAMETER, b""
    status = (
        _ERROR * bool(controller.error)
        | _WARNING * bool(controller.warning)
        | _NOT_READY * (not controller.ready)
    )
    status |= _INVALID * (body is None)
    return header + struct.pack(">HBB", len(body or b"") + 2, register, status) + (body or b"")


def report(controller: Controller) -> bytes:
    """The "rich" report."""
    c, packet = controller, bytearray(_REPORT_BYTES)
    struct.pack_into(">IBH", packet, 0, _REPORT_BYTES, c.mode << 4 | c.state, len(c.moves))
    struct.pack_into("<13f", packet, 7, *c.joints, *c.pose)
    motors = 0xFF * c.enabled
    struct.pack_into(
        "<4B10f2B3f2B",
        packet,
        87,
        motors,
        motors,
        c.error,
        c.warning,
        *c.tool_offset,
        *c.load,
        c.sensitivity,
        3,
        0,
        0,
        -1,
        7,
        7,
    )
    struct.pack_into("<10f", packet, 181, 1000, 1, 50_000, 0.1, 1000, 20, 0.01, 20, 0.01, 3.14)
    return bytes(packet)


def describe(register: int, payload: bytes) -> str:
    """A word for the log, if the request makes something move, stop or resume."""
    if register == Register.GRIPPER:
        return "grip" if payload[2:5] == struct.pack(">BH", _WRITE, _GRIPPER_TARGET) else ""
    if register == Register.SET_STATE:
        return {b"\0": "resume", bytes([STOPPED]): "stop"}.get(payload, "")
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
            return _VERSION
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
            path = c.path_to(struct.unpack_from("<6f", payload), _IK_SPEED)
            return struct.pack("<7f", *path[-1]) if path else None
        case Register.GRIPPER:
            return _gripper(c, payload)
        case Register.MOVE_LINE:
            *pose, speed = struct.unpack_from("<7f", payload)
            c.move_line(pose, speed)
            return bytes(3)
    _set(c, register, payload)
    return b""


def _set(c: Controller, register: int, payload: bytes) -> None:
    match register:
        case Register.SET_STATE:
            c.set_state(payload[0])
        case Register.ENABLE:
            c.enabled = bool(payload[1]) and not c.error
            c.halt(STOPPED if c.error else RECONFIGURED)
        case Register.CLEAR_ERROR:
            c.error = 0
        case Register.CLEAR_WARNING:
            c.warning = 0
        case Register.SET_MODE:
            c.mode = payload[0]
            c.halt(RECONFIGURED)
        case Register.TOOL_OFFSET:
            c.tool_offset = list(struct.unpack_from("<6f", payload))
            c.halt(RECONFIGURED)
        case Register.LOAD:
            c.load = list(struct.unpack_from("<4f", payload))
        case Register.SENSITIVITY:
            c.sensitivity = payload[0]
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
