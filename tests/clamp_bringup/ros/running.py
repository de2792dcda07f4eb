"""Starts nodes for a test."""

import uuid

from clamp_bringup.client import Client
from clamp_bringup.ros.stack import Stack

NO_MODELS = {"model": "none", "reader": "none"}
FAST = {
    "sim": {"speed": 20.0, "camera_period": 0.4},
    "perception": {"detector": "fast"},
    "planner": NO_MODELS,
    "executor": {},
}


class Running:
    """Some nodes in a new namespace, and a client of them."""

    def __init__(self, nodes, params_file="sim.yaml"):
        self.namespace = f"test_{uuid.uuid4().hex[:8]}"
        self.stack = Stack(self.namespace, params_file)
        for node, parameters in nodes.items():
            self.stack.start(node, parameters)
        self.client = Client(self.namespace)

    def latest(self, message_type, topic, qos=10):
        """A list that fills with the topic's messages."""
        messages = []
        self.client.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def close(self):
        self.client.close()
        self.stack.close()
