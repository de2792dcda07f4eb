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
    if not config.robot_ip:
        without_ros = "There is no default robot address. Give --robot-ip."
        return _ask_the_node(arguments.namespace, arguments.open_gripper, without_ros)
    # A node must do it itself, to connect again and to forget what it knew of the table.
    if namespace := node_that_holds(Address.parse(config.robot_ip)):
        return _ask_the_node(namespace, arguments.open_gripper, "A node has the arm.")
    with robot.connect(config) as arm:
        return Outcome("ok", arm.reset(arguments.open_gripper))


def _ask_the_node(namespace: str, open_gripper: bool, without_ros: str) -> Outcome:
    with robot.ros_client(namespace, without_ros) as client:
        answer = client.reset(open_gripper)
    if answer.error_code:
        return Outcome("failed", answer.error_msg)
    return Outcome("ok", answer.message)
