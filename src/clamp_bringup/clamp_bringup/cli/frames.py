"""The options that say how to read a FRAME, which is a folder of images or a bag."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_bringup.cli import options
from clamp_core.errors import InputError

if TYPE_CHECKING:
    from clamp_core.cell.settings import CellConfig
    from clamp_core.cell.workspace import Workspace
    from clamp_core.protocols import FrameSource
    from perception_bridge.perceiver import CameraPerceiver
    from perception_bridge.sources.bag.source import BagSource
    from perception_bridge.sources.mounting import Mounting

log = logging.getLogger(__name__)

_OF_THE_TABLE = ("workspace", "fixtures", "racks", "zones")

FRAME_HELP = "a bag, or a folder with color.png, depth.png and camera.yaml"
_BAG_ONLY = ("at", "color_topic", "depth_topic")


def add_frame_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--sdk-recording", action="store_true", help="FRAME was recorded by the RealSense SDK"
    )
    add_bag_options(parser)


def add_bag_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("bags")
    group.add_argument(
        "--at", type=options.amount, metavar="TIME", help="seconds from the bag's start; default: its middle"
    )
    group.add_argument("--color-topic", metavar="TOPIC", help="default: found by type")
    group.add_argument("--depth-topic", metavar="TOPIC", help="default: found by type and frame")
    group = parser.add_argument_group("the camera")
    group.add_argument(
        "--depth-unit",
        type=_depth_unit,
        metavar="LENGTH",
        help="such as 0.1mm; default: 1mm, or 1m for depth in floats",
    )
    group.add_argument(
        "--base-frame",
        metavar="FRAME",
        help="positions are in it; default: link_base, or the table if the camera's pose is unknown",
    )
    group.add_argument("--calibration", type=Path, metavar="FILE", help="the camera's pose, in place of TF")
    group.add_argument(
        "--workspace",
        type=float,
        nargs=6,
        metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
        help="where to look, if the camera's pose is known; default: the cell's workspace",
    )


# Perception is imported on demand, so that plain planning starts fast.


def open_bag(path: Path, arguments: Namespace) -> BagSource:
    from perception_bridge.sources.bag.source import BagOptions, BagSource

    bag_options = BagOptions(
        arguments.color_topic or "", arguments.depth_topic or "", _mounting(arguments), arguments.depth_unit
    )
    return BagSource(path, bag_options, arguments.at)


def open_frame(path: Path, arguments: Namespace) -> FrameSource:
    """Opens a bag, a folder of images or a recording of the RealSense SDK, whichever `path` is."""
    from clamp_core.cell.settings import CameraSettings
    from perception_bridge.sources.bag.storage import is_bag
    from perception_bridge.sources.folder import FolderSource, is_frame_folder
    from perception_bridge.sources.realsense import RealSenseSource

    if is_bag(path) and not (arguments.sdk_recording or is_frame_folder(path)):
        return open_bag(path, arguments)
    for name in _BAG_ONLY:
        if getattr(arguments, name) is not None:
            raise InputError(
                f"--{name.replace('_', '-')} is for bags, and {path} is not read as one. Leave it out."
            )
    if not arguments.sdk_recording:
        return FolderSource(path, _mounting(arguments), arguments.depth_unit)
    if arguments.depth_unit:
        raise InputError("A recording of the SDK holds its own depth unit. Leave out --depth-unit.")
    return RealSenseSource(CameraSettings(), recording=path, mounting=_mounting(arguments))


def perceiver_for(source: FrameSource, arguments: Namespace) -> CameraPerceiver:
    from perception_bridge.build import build_perceiver

    workspace = workspace_for(getattr(arguments, "frame", None), arguments)
    return build_perceiver(source, options.models_from(arguments), workspace)


def workspace_for(frame: Path | None, arguments: Namespace) -> Workspace:
    workspace = cell_for(frame, arguments).work_box
    if arguments.workspace:
        box = workspace.from_corners(arguments.workspace)
        return replace(workspace, low=box.low, high=box.high)
    return workspace


def _mounting(arguments: Namespace) -> Mounting:
    from clamp_core.frame import BASE_FRAME
    from perception_bridge.sources.mounting import Mounting

    named = arguments.base_frame
    return Mounting.of(named or BASE_FRAME, arguments.calibration, required=bool(named))


def cell_for(frame: Path | None, arguments: Namespace) -> CellConfig:
    """That of --config, or of the run if `frame` is a look in a run's record, or else the default."""
    from pydantic import ValidationError

    from clamp_core.cell.settings import CellConfig, read_cell_config
    from clamp_executor.records.format import HEADER
    from clamp_executor.records.reading import read_run

    if getattr(arguments, "config", None):
        return read_cell_config(arguments.config)
    if frame is None:
        return CellConfig()
    looks = frame.resolve().parent
    if looks.name != "frames" or not (looks.parent / HEADER).is_file():
        return CellConfig()
    try:
        cell = read_run(looks.parent).header.config.get("cell") or {}
        return CellConfig.model_validate({key: cell[key] for key in _OF_THE_TABLE if key in cell})
    except (InputError, ValidationError):
        log.warning("%s is damaged, so the run's workspace and fixtures are unknown.", looks.parent / HEADER)
        return CellConfig()


def _depth_unit(text: str) -> float:
    from perception_bridge.sources.depth_units import parse_depth_unit

    try:
        return parse_depth_unit(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from error
