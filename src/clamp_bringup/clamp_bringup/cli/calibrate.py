"""Find the camera's pose from views of a ChArUco board. You move the arm; this moves nothing."""

from __future__ import annotations

import math
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from clamp_bringup.cli import options, robot
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError
from clamp_core.files import write_text
from clamp_core.pictures import write_picture

if TYPE_CHECKING:
    from clamp_core.cell.settings import CellConfig
    from perception_bridge.calibrate.board import Board

_SMALLEST_SQUARE = 0.005
_LARGEST_SQUARE = 0.2
_STILL = 0.0005


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--board", type=Path, metavar="FILE", help="write the board as a PDF or PNG to print, and exit"
    )
    parser.add_argument(
        "--square",
        type=float,
        metavar="METRES",
        default=0.03,
        help="a square's side, as printed (%(default)s)",
    )
    parser.add_argument(
        "--mount", choices=["fixed", "wrist"], help="fixed: the gripper holds the board; wrist: it lies still"
    )
    parser.add_argument(
        "--views",
        type=Path,
        metavar="DIR",
        default=Path("calibration-views"),
        help="with a robot, more are added (%(default)s)",
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", default=Path("calibration.yaml"), help="a new file (%(default)s)"
    )
    robot.add_robot_options(parser)


def run(arguments: Namespace) -> Outcome:
    from perception_bridge.calibrate.board import Board

    if not _SMALLEST_SQUARE <= arguments.square <= _LARGEST_SQUARE:
        raise InputError(f"--square is in metres, from {_SMALLEST_SQUARE} to {_LARGEST_SQUARE}.")
    board = Board(arguments.square)
    target = arguments.board or arguments.out
    options.require_new(target)
    if arguments.board:
        if target.suffix.lower() not in (".pdf", ".png"):
            raise InputError("--board names a .pdf or .png file.")
        write_picture(target, board.picture(), dpi=(board.dots_an_inch,) * 2)
        return Outcome(
            "ok", f"Saved {target}. Print it at 100%, glue it to something flat, and measure a square."
        )
    if not arguments.mount:
        raise InputError("Say where the camera is: --mount fixed or --mount wrist.")
    config = robot.config_from(arguments)
    if config.robot_ip:
        _collect(config, board, arguments.views)
    if not arguments.views.is_dir():
        raise InputError(f"There are no views in {arguments.views}. Give --robot-ip to take some.")
    return _solve_and_save(arguments, board)


def _collect(config: CellConfig, board: Board, folder: Path) -> None:
    from clamp_bringup.hardware.wiring import open_camera
    from perception_bridge.calibrate.views import CalibrationView, save_view

    options.prepare_folder(folder)
    with (
        robot.connect(config) as arm,
        closing(open_camera(config, arm, posed=False)) as camera,
    ):
        print(
            "Guide the arm to a new place and tilt, and press Enter. Take 15 views, then type q.",
            file=sys.stderr,
        )
        while robot.wait_for_enter():
            before = arm.flange_pose()
            frame = camera.read()
            after = arm.flange_pose()
            if abs(before - after).max() > _STILL:
                print("The arm moved. Let go of it first.", file=sys.stderr)
            elif sighting := board.find(frame.color, frame.intrinsics):
                save_view(CalibrationView(frame.color, frame.intrinsics, after), folder)
                print(f"Saved, with {len(sighting.in_image)} corners.", file=sys.stderr)
            else:
                print("The board is not seen well enough. Turn it to the camera.", file=sys.stderr)


def _solve_and_save(arguments: Namespace, board: Board) -> Outcome:
    from clamp_core.frame import Frame
    from perception_bridge.calibrate.solve import solve
    from perception_bridge.calibrate.views import read_views
    from perception_bridge.camera_pose.calibration import BASE_FRAME, FLANGE_FRAME, Calibration

    flanges = []
    sightings = []
    lenses = set()
    for view in read_views(arguments.views):
        if sighting := board.find(view.color, view.lens):
            flanges.append(view.flange)
            sightings.append(sighting)
            lenses.add(view.lens)
    if len(lenses) != 1:
        raise InputError(f"{arguments.views} must hold views of the board, all from one camera at one size.")
    on_wrist = arguments.mount == "wrist"
    found = solve(flanges, sightings, lenses.pop(), on_wrist)
    calibration = Calibration.of(FLANGE_FRAME if on_wrist else BASE_FRAME, Frame.optical_frame, found.pose)
    error = (
        f"{len(sightings)} views agree within {1000 * found.metres:.1f} mm and "
        f"{math.degrees(found.radians):.2f} degrees, and corners within {found.pixels:.2f} pixels."
    )
    values = calibration.model_dump(mode="json")
    write_text(
        arguments.out, f"# {error}\n{yaml.safe_dump(values, sort_keys=False, default_flow_style=None)}"
    )
    details = {
        "views": len(sightings),
        "metres": found.metres,
        "radians": found.radians,
        "pixels": found.pixels,
        **values,
    }
    return Outcome("ok", f"{error} Saved {arguments.out}.", details)
