import rclpy

from clamp_bringup.client import Client

rclpy.init()
node = rclpy.create_node("ask_planner")
with Client(node.get_namespace()) as clamp:
    answer = clamp.plan("put the apple in the bowl", scene=clamp.perceive(["apple", "bowl"]).scene)
steps = [f"{step.action} {' '.join(step.arguments)}" for step in answer.plan.steps]
node.get_logger().info(answer.error_msg or f"Plan: {', '.join(steps)}")
