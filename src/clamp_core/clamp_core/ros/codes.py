"""Errors become codes at the boundary, and codes errors again on the other side."""

from typing import Any

from clamp_msgs.msg import ErrorCode

from clamp_core import errors
from clamp_core.plan import Status


class NotActiveError(errors.ClampError):
    """The node is not in its active state."""


class BusyError(errors.ClampError):
    """The node cannot take another request now."""


class NoSceneError(errors.ClampError):
    """There is nothing to plan in."""


class PeerLostError(errors.ClampError):
    """Another node is not answering."""


# Subclasses come before their bases.
_CODES: dict[type[errors.ClampError], int] = {
    NotActiveError: ErrorCode.NOT_ACTIVE,
    BusyError: ErrorCode.BUSY,
    NoSceneError: ErrorCode.NO_SCENE,
    PeerLostError: ErrorCode.PEER_LOST,
    errors.CameraError: ErrorCode.CAMERA_ERROR,
    errors.InputError: ErrorCode.INVALID_INPUT,
    errors.SetupError: ErrorCode.SETUP_ERROR,
    errors.RefusalError: ErrorCode.REFUSED,
    errors.CanceledError: ErrorCode.CANCELED,
    errors.DeadlineError: ErrorCode.TIMEOUT,
    errors.ArmFaultError: ErrorCode.ARM_FAULT,
    errors.ExecutionError: ErrorCode.EXECUTION_FAILED,
}
STATUS_CODES: dict[Status, int] = {
    "ok": ErrorCode.NONE,
    "no_plan": ErrorCode.NO_PLAN,
    "refused": ErrorCode.REFUSED,
    "timeout": ErrorCode.TIMEOUT,
    "invalid": ErrorCode.INVALID_PLAN,
}


def code_of(error: Exception) -> int:
    """The `ErrorCode` that a result carries for this error."""
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            return int(code)
    return int(ErrorCode.UNKNOWN)


def raise_if_failed(result: Any) -> None:
    """Raises the error that a result's `error_code` and `error_msg` stand for, if any."""
    if not result.error_code:
        return
    for kind, code in _CODES.items():
        if code == result.error_code:
            raise kind(result.error_msg)
    raise errors.ClampError(result.error_msg)
