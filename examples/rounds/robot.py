"""The robot's side of the rounds: two actions and a service. It only pretends to move."""

import time
from contextlib import suppress

import rclpy
from clamp_msgs.action import DoStep
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException, MultiThreadedExecutor
from std_srvs.srv import Trigger

PACE = 10


def do_step(goal):
    step = goal.request
    node.get_logger().info(f"{step.action} {' '.join(step.arguments)}")
    for tenth in range(10):
        if goal.is_cancel_requested:
            goal.canceled()
            return DoStep.Result()
        goal.publish_feedback(DoStep.Feedback(progress=tenth / 10))
        time.sleep(step.duration / 10 / PACE)
    goal.succeed()
    return DoStep.Result()


def inspect(_request, response):
    node.get_logger().info("inspect")
    response.success = True
    return response


rclpy.init()
node = rclpy.create_node("robot")
options = {"cancel_callback": lambda _: CancelResponse.ACCEPT, "callback_group": ReentrantCallbackGroup()}
servers = [ActionServer(node, DoStep, name, do_step, **options) for name in ("drive", "recharge")]
node.create_service(Trigger, "inspect", inspect)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node, MultiThreadedExecutor(4))
