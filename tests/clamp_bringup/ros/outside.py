"""A node of someone else's, on plain rclpy."""

import threading

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor

from tests.support import eventually


class Outsider:
    def __init__(self, namespace, **options):
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.node = rclpy.create_node("outsider", context=self._context, namespace=namespace, **options)
        self.group = ReentrantCallbackGroup()
        self._executor = MultiThreadedExecutor(4, context=self._context)
        self._executor.add_node(self.node)
        self._is_open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()
        self._clients = {}

    def heard(self, message_type, topic, qos=10):
        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def call(self, service_type, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name, callback_group=self.group)
        eventually(self._clients[name].service_is_ready)
        answer = self._clients[name].call_async(service_type.Request(**fields))
        eventually(answer.done)
        return answer.result()

    def close(self):
        self._is_open = False
        self._thread.join()
        self._executor.shutdown()
        self._context.shutdown()

    def _spin(self):
        while self._is_open:
            self._executor.spin_once(timeout_sec=0.05)
