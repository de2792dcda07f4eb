"""What the controller must know of the tool, and the calls that tell it.

They go to the SDK's core. Its usual setters wait with no deadline, take the state that a setting leaves for
a failure, or resume the arm, whoever stopped it meanwhile.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from clamp_core.cell.settings import ArmSettings
from clamp_executor.arms.xarm.poses import MILLIMETRES_A_METRE

_TOOL_MODELS = {"gripper": 1, "gripper_g2": 9}
_SAME = 0.001


class Setting(NamedTuple):
    name: str
    method: str
    arguments: tuple[Any, ...]


def missing_settings(sdk: Any, settings: ArmSettings) -> Iterator[Setting]:
    """Yields the settings that the controller's last report does not show."""
    offset = [0, 0, MILLIMETRES_A_METRE * settings.tool_offset, 0, 0, 0]
    if not np.allclose(sdk.tcp_offset, offset, atol=_SAME):
        yield Setting("tool offset", "core.set_tcp_offset", (offset,))
    center = [MILLIMETRES_A_METRE * value for value in settings.payload_center]
    if not np.allclose(np.hstack(sdk.tcp_load), [settings.payload, *center], atol=_SAME):
        yield Setting("payload", "core.set_tcp_load", (settings.payload, center))
    if sdk.collision_sensitivity != settings.collision_sensitivity:
        yield Setting("collision sensitivity", "core.set_collis_sens", (settings.collision_sensitivity,))
    if settings.self_collision_model == "keep":
        return
    detects, model, _ = sdk.self_collision_params
    wanted = _TOOL_MODELS[settings.self_collision_model]
    if model != wanted:
        yield Setting("self-collision model", "core.set_collision_tool_model", (wanted, []))
    if not detects:
        yield Setting("self-collision detection", "core.set_self_collision_detection", (1,))
