"""The options that say how to read a FRAME, which is a folder of images or a bag."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_bringup.cli import options
from clamp_core.config import Workspace
from clamp_core.errors import InputError
from clamp_core.protocols import FrameSource

if TYPE_CHECKING:
    from perception_bridge.perceiver import CameraPerceiver
    from perception_bridge.sources.bag import BagSource

FRAME_HELP = "a bag, or a folder with color.png, depth.png and camera.yaml"
_BAG_ONLY = ("at", "color_topic", "depth_topic", "calibration")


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
    group.add_argument(
        "--base-frame",
        metavar="FRAME",
        default="link_base",
        help="positions are in it, if TF has it (%(default)s)",
    )
    group.add_argument("--calibration", type=Path, metavar="FILE", help="the camera's pose, in place of TF")
    group.add_argument(
        "--workspace",
        type=float,
        nargs=6,
        metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
        default=[*Workspace.low, *Workspace.high],
        help="where to look, if the camera's pose is known %(default)s",
    )


# Perception is imported on demand, so that plain planning starts fast.


def open_bag(path: Path, arguments: Namespace) -> BagSource:
    from perception_bridge.calibration import read_calibration
    from perception_bridge.sources.assemble import Mounting
    from perception_bridge.sources.bag import BagOptions, BagSource

    mounting = Mounting(
        arguments.base_frame, read_calibration(arguments.calibration) if arguments.calibration else None
    )
    return BagSource(
        path, BagOptions(arguments.color_topic or "", arguments.depth_topic or "", mounting), arguments.at
    )


def open_frame(path: Path, arguments: Namespace) -> FrameSource:
    from clamp_core.cell import CameraSettings
    from perception_bridge.sources.bag import is_bag
    from perception_bridge.sources.folder import FolderSource
    from perception_bridge.sources.realsense import RealSenseSource

    if is_bag(path) and not arguments.sdk_recording:
        return open_bag(path, arguments)
    source = (
        RealSenseSource(CameraSettings(), recording=path) if arguments.sdk_recording else FolderSource(path)
    )
    for name in (name for name in _BAG_ONLY if getattr(arguments, name) is not None):
        raise InputError(
            f"--{name.replace('_', '-')} is for bags, and {path} is not read as one. Leave it out."
        )
    return source


def perceiver_for(source: FrameSource, arguments: Namespace) -> CameraPerceiver:
    from perception_bridge.build import build_perceiver

    return build_perceiver(
        source, options.models_from(arguments), Workspace.from_corners(arguments.workspace)
    )
