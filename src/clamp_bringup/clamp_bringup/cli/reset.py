"""Clear a fault and let the arm move again. It stays where it is."""

from argparse import ArgumentParser, Namespace

from clamp_bringup.cli import robot
from clamp_bringup.cli.outcome import Outcome
from clamp_core.cell.address import Address


def add_arguments(parser: ArgumentParser) -> None:
    robot.add_robot_options(parser)
    parser.add_argument("--open-gripper", action="store_true", help="whatever it holds will fall")
    parser.add_argument("--namespace", default="", help="with no address: of the executor node to ask")


def run(arguments: Namespace) -> Outcome:
    from clamp_executor.arms.xarm.claim import node_that_holds

    config = robot.config_from(arguments)
    # A node must do it itself, to connect again and to forget what it knew of the table.
    namespace = node_that_holds(Address.parse(config.robot_ip)) if config.robot_ip else arguments.namespace
    if config.robot_ip and not namespace:
        with robot.connect(config) as arm:
            return Outcome("ok", arm.reset(arguments.open_gripper))
    without_ros = (
        "A node has the arm." if config.robot_ip else "There is no default robot address. Give --robot-ip."
    )
    with robot.ros_client(namespace, without_ros) as client:
        answer = client.reset(arguments.open_gripper)
    return Outcome("failed", answer.error_msg) if answer.error_code else Outcome("ok", answer.message)
