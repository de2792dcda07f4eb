"""CLAMP's tasks as leaves of a py_trees behaviour tree. It takes the nodes' namespace, if they have one."""

import sys
import time

import py_trees
from py_trees.common import Status

from clamp_bringup.client import Client


class ClampTask(py_trees.behaviour.Behaviour):
    """Runs one instruction. If the tree turns to another branch, the task is canceled and the arm stops."""

    def __init__(self, clamp, instruction):
        super().__init__(instruction)
        self.clamp = clamp
        self.task = None

    def initialise(self):
        self.task = self.clamp.start_task(self.name)

    def update(self):
        if not self.task.done:
            return Status.RUNNING
        result = self.task.result(timeout=1)
        self.feedback_message = result.error_msg
        return Status.FAILURE if result.error_code else Status.SUCCESS

    def terminate(self, new_status):
        if self.task and not self.task.done:
            self.task.cancel()


def main(namespace=""):
    with Client(namespace) as clamp:
        clamp.wait_until_ready()
        # There is no pear, so the first is refused, and the tree falls back on the second.
        tasks = [ClampTask(clamp, f"put the {fruit} in the bowl") for fruit in ("pear", "apple")]
        root = py_trees.composites.Selector("serve a fruit", memory=True, children=tasks)
        while root.status not in (Status.SUCCESS, Status.FAILURE):
            root.tick_once()
            time.sleep(0.1)
    print(py_trees.display.ascii_tree(root, show_status=True))
    return 0 if root.status == Status.SUCCESS else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
