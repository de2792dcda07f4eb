"""Record a camera's topics, TF and joint states to a bag. Needs ROS."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError, SetupError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="the folder to make")
    parser.add_argument(
        "--duration", type=options.amount, metavar="SECONDS", default=math.inf, help="default: until Ctrl-C"
    )
    parser.add_argument("--storage", choices=["mcap", "sqlite3"], default="mcap")
    parser.add_argument("--namespace", default="", help="of the stack whose camera to record")
    parser.add_argument("--color-topic", metavar="TOPIC", help="default: the RealSense driver's")
    parser.add_argument(
        "--depth-topic", metavar="TOPIC", help="default: the RealSense driver's aligned depth"
    )


def run(arguments: Namespace) -> Outcome:
    if arguments.bag.exists():
        raise InputError(f"{arguments.bag} exists, and is never overwritten. Give another name.")
    try:
        from clamp_bringup.ros.recorder import record
        from clamp_core.ros.camera import COLOR_TOPIC, DEPTH_TOPIC
    except ImportError as error:
        raise SetupError(
            f"Recording needs ROS ({error}). Run it as: make ros-shell CMD='clamp record ...'"
        ) from error
    topics = [arguments.color_topic or COLOR_TOPIC, arguments.depth_topic or DEPTH_TOPIC]
    counts = record(arguments.bag, arguments.storage, arguments.duration, arguments.namespace, topics)
    message = f"Recorded {counts.total()} messages to {arguments.bag}."
    lines = [f"{count:6} {topic}" for topic, count in sorted(counts.items())]
    return Outcome("ok", message, {"topics": counts}, [*lines, message])
