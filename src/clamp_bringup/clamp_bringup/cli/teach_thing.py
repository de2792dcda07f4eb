"""`clamp teach --kind thing`: learns what a user's part looks like, from frames or from the camera."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_bringup.cli import frames, options, robot
from clamp_bringup.cli.outcome import Outcome
from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import InputError, RefusalError
from clamp_core.scene import TABLE

if TYPE_CHECKING:
    from perception_bridge.taught.file import View


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a thing")
    group.add_argument(
        "--frame",
        type=Path,
        action="append",
        default=[],
        dest="views",
        metavar="FRAME",
        help=f"{frames.FRAME_HELP}; one to five of them. Default: the cell's camera",
    )
    group.add_argument(
        "--pixel",
        type=options.whole_number,
        nargs=2,
        action="append",
        default=[],
        metavar=("X", "Y"),
        help="on the thing, if it is not alone; one for each --frame",
    )
    frames.add_frame_options(parser)
    options.add_model_options(parser, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from perception_bridge.taught import file

    name = arguments.name.lower().replace(" ", "_").replace("-", "_")
    if not re.fullmatch(file.NAME_PATTERN, name) or len(name) > file.MAX_NAME or name == TABLE:
        raise InputError(
            f"'{arguments.name}' is no name for a thing. Use up to {file.MAX_NAME} letters and digits, "
            f"as in left_bracket. Start with a letter, and do not call it '{TABLE}'."
        )
    if len(arguments.views) > file.MAX_VIEWS:
        raise InputError(f"A thing has at most {file.MAX_VIEWS} views. Leave out some --frame.")
    if arguments.pixel and len(arguments.pixel) != len(arguments.views):
        raise InputError("Give one --pixel for each --frame, in the same order, or none at all.")
    models = options.models_from(arguments)
    if models.things.lower() == NO_MODEL:
        raise InputError("Give --things the file in which to save it, or leave it out.")
    path = file.things_path(models.things)
    things = file.read_things(path) if path.exists() else {}
    if name in things and not arguments.replace:
        raise InputError(f"{path} has '{name}' already. Choose another name, or give --replace.")
    if len(things.keys() | {name}) > file.MAX_THINGS:
        raise InputError(f"{path} is full, with {file.MAX_THINGS} things. Give --things another file.")
    options.prepare_folder(path.parent)

    take_views = _views_in_frames if arguments.views else _views_by_camera
    views = list(take_views(arguments, replace(models, things=NO_MODEL)))
    if not views:
        raise RefusalError("Teaching was given up, and nothing is saved.")
    file.write_things(path, {**things, name: views})
    count = f"{len(views)} {'view' if len(views) == 1 else 'views'}"
    message = f"Saved {count} of '{name}' in {path}. Ask for it as 'the {name.replace('_', ' ')}'."
    return Outcome("ok", message, {"name": name, "file": str(path), "views": len(views)})


def _views_in_frames(arguments: Namespace, models: Models) -> Iterator[View]:
    from perception_bridge.build import build_perceiver
    from perception_bridge.taught.views import take_view

    sources = [frames.open_frame(path, arguments) for path in arguments.views]
    pixels = arguments.pixel or [None] * len(sources)
    for path, source, pixel in zip(arguments.views, sources, pixels, strict=True):
        perceiver = build_perceiver(source, models, frames.workspace_for(path, arguments))
        try:
            yield take_view(perceiver, models.matcher, pixel)
        except RefusalError as refusal:
            raise RefusalError(f"{path}: {refusal} Nothing is saved.") from refusal


def _views_by_camera(arguments: Namespace, models: Models) -> Iterator[View]:
    from clamp_bringup.hardware import wiring
    from perception_bridge.build import build_perceiver
    from perception_bridge.sources.steady import SteadyDepth
    from perception_bridge.taught.file import MAX_VIEWS
    from perception_bridge.taught.views import take_view

    config = robot.config_from(arguments)
    with ExitStack() as stack:
        # With the arm, the camera's pose is known, and only the workspace is looked at.
        arm = stack.enter_context(robot.connect(config)) if config.robot_ip else None
        camera = SteadyDepth(stack.enter_context(closing(wiring.open_camera(config, arm))))
        taken = 0
        while taken < MAX_VIEWS and _is_ready(taken):
            try:
                yield take_view(build_perceiver(camera, models, config.work_box), models.matcher)
                taken += 1
            except RefusalError as refusal:
                print(refusal, file=sys.stderr)


def _is_ready(taken: int) -> bool:
    request = "Turn it, or lay it another way" if taken else "Put the thing alone on the table"
    print(f"{request}, and press Enter. Type q to end.", file=sys.stderr, flush=True)
    return robot.wait_for_enter()
