"""Approve or reject the plan that waits; with no id, show it."""

from argparse import ArgumentParser, Namespace

from clamp_bringup.cli import robot
from clamp_bringup.cli.outcome import Outcome


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="as shown with the plan")
    parser.add_argument("--reject", action="store_true", help="end the task instead")
    parser.add_argument("--namespace", default="", help="of the executor node")


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.hardware import mailbox

    waiting, verb = mailbox.waiting(), "Rejected" if arguments.reject else "Approved"
    if arguments.id in waiting:
        mailbox.answer(arguments.id, not arguments.reject)
        return Outcome("ok", f"{verb} {arguments.id}.")
    if waiting and not arguments.namespace:
        shown = Outcome("ok", "\n".join(waiting.values()), {"pending": list(waiting)})
        return (
            Outcome("refused", f"No plan '{arguments.id}' waits.\n{shown.message}") if arguments.id else shown
        )
    with robot.ros_client(arguments.namespace, "No plan of 'clamp run' is waiting.") as client:
        if arguments.id:
            answer = client.approve(arguments.id, not arguments.reject)
            return (
                Outcome("refused", answer.error_msg)
                if answer.error_code
                else Outcome("ok", f"{verb} {arguments.id}.")
            )
        if not (pending := client.pending()).id:
            return Outcome("ok", "No plan is waiting.", {"pending": []})
        steps = (f"  ({' '.join([step.action, *step.arguments])})" for step in pending.plan.steps)
        lines = [f"Goal: {' '.join(pending.goal)}", *(f"Rule: {rule}" for rule in pending.rules), *steps]
        return Outcome(
            "ok",
            "\n".join([*lines, f"To carry this out: clamp approve {pending.id}"]),
            {"pending": [pending.id]},
        )
