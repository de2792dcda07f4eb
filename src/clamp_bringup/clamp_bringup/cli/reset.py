"""Clear a fault and let the arm move again. It stays where it is."""

from argparse import ArgumentParser, Namespace

from clamp_bringup.cli import robot
from clamp_bringup.cli.outcome import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    robot.add_robot_options(parser)
    parser.add_argument("--open-gripper", action="store_true", help="whatever it holds will fall")
    parser.add_argument("--namespace", default="", help="with no address: of the executor node to ask")


def run(arguments: Namespace) -> Outcome:
    if (config := robot.config_from(arguments)).robot_ip:
        with robot.connect(config) as arm:
            return Outcome("ok", arm.reset(arguments.open_gripper))
    with robot.ros_client(
        arguments.namespace, "There is no default robot address. Give --robot-ip."
    ) as client:
        answer = client.reset(arguments.open_gripper)
    return Outcome("failed", answer.error_msg) if answer.error_code else Outcome("ok", answer.message)
