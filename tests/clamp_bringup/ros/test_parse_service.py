import rclpy
from clamp_msgs.msg import ErrorCode
from clamp_msgs.srv import Parse
from rclpy.executors import SingleThreadedExecutor

from tests.clamp_bringup.ros.running import NO_MODELS, Running


def parsed(namespace, instruction):
    context = rclpy.Context()
    rclpy.init(context=context)
    try:
        node = rclpy.create_node("outsider", namespace=namespace, context=context)
        client = node.create_client(Parse, "planner/parse")
        assert client.wait_for_service(30)
        future = client.call_async(Parse.Request(instruction=instruction))
        rclpy.spin_until_future_complete(node, future, SingleThreadedExecutor(context=context), 30)
        return future.result()
    finally:
        rclpy.shutdown(context=context)


def test_the_parse_service_refuses_an_unreadable_request():
    running = Running({"planner": NO_MODELS}, "planner.yaml")
    try:
        running.client.wait_until_ready("planner", 60)
        answer = parsed(running.namespace, "put the apple in the bowl tomorrow")
    finally:
        running.close()
    assert (answer.error_code, list(answer.phrases)) == (ErrorCode.REFUSED, [])
    assert "'tomorrow'" in answer.error_msg
