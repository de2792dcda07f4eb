"""Approve or reject the plan that waits; with no id, show it."""

from argparse import ArgumentParser, Namespace
from typing import Any

from clamp_bringup.cli import robot
from clamp_bringup.cli.outcome import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="as shown with the plan")
    parser.add_argument("--reject", action="store_true", help="end the task instead")
    parser.add_argument("--namespace", default="", help="of the executor node")


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.hardware import mailbox

    waiting = mailbox.waiting()
    if arguments.id in waiting:
        mailbox.answer(arguments.id, not arguments.reject)
        return _answered(arguments)
    if waiting and not arguments.namespace:
        plans = "\n".join(waiting.values())
        if arguments.id:
            return Outcome("refused", f"No plan '{arguments.id}' waits.\n{plans}")
        return Outcome("ok", plans, {"pending": list(waiting)})
    return _ask_the_node(arguments)


def _ask_the_node(arguments: Namespace) -> Outcome:
    with robot.ros_client(arguments.namespace, "No plan of 'clamp run' is waiting.") as client:
        if not arguments.id:
            return _show(client.pending())
        answer = client.approve(arguments.id, not arguments.reject)
    if answer.error_code:
        return Outcome("refused", answer.error_msg)
    return _answered(arguments)


def _answered(arguments: Namespace) -> Outcome:
    verb = "Rejected" if arguments.reject else "Approved"
    return Outcome("ok", f"{verb} {arguments.id}.")


def _show(pending: Any) -> Outcome:
    """`pending` is the node's `Pending` message."""
    from clamp_executor.loop.approval import understanding

    if not pending.id:
        return Outcome("ok", "No plan is waiting.", {"pending": []})
    lines = understanding(pending.understood, pending.is_open)
    lines.append(f"Goal: {' '.join(pending.goal)}")
    lines += [f"Rule: {rule}" for rule in pending.rules]
    lines += [f"  ({' '.join([step.action, *step.arguments])})" for step in pending.plan.steps]
    lines += pending.cautions
    lines.append(f"To carry this out: clamp approve {pending.id}")
    return Outcome("ok", "\n".join(lines), {"pending": [pending.id]})
