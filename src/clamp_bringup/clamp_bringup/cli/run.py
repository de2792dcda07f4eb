"""Carry out an instruction on a real xArm7, or on 'clamp emulate', with no ROS."""

from argparse import ArgumentParser, Namespace

from clamp_bringup.cli import options, robot
from clamp_bringup.cli.on_arm import ArmSetup, until_signalled
from clamp_bringup.cli.outcome import Outcome, question_lines, report_hint, task_details, understood_lines
from clamp_bringup.cli.question_picture import with_task_picture
from clamp_core.errors import InputError, RefusalError
from clamp_executor.result import TaskResult


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", default="", metavar="INSTRUCTION")
    parser.add_argument("--goal", metavar="FORMULA", default="", help="in place of the instruction")
    options.add_reply_option(parser)
    robot.add_robot_options(parser)
    options.add_domain_options(parser)
    options.add_records_option(parser)
    parser.add_argument("--no-approval", action="store_true", help="move without waiting for a person's word")
    parser.add_argument(
        "--fast", action="store_true", help="on the emulator: its masks and names, and no model"
    )
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.hardware import mailbox

    if not (arguments.instruction.strip() or arguments.goal.strip()):
        raise InputError("There is no task. Give an instruction or --goal FORMULA.")
    rules = options.rules_from(arguments)
    setup = ArmSetup(arguments)
    # What cannot be read is refused before the arm is connected.
    try:
        setup.planner.parse("" if arguments.goal else arguments.instruction)
    except RefusalError as refusal:
        return _outcome(TaskResult("refused", str(refusal), understood=refusal.understood), setup.detector)
    with setup.connected(mailbox.ask) as (executor, arm):

        def task() -> TaskResult:
            with arm.engaged():
                return executor.run(
                    arguments.instruction, arguments.goal, rules=rules, replies=arguments.reply
                )

        result = until_signalled(arm, task)
    return _outcome(result, setup.detector)


def _outcome(result: TaskResult, detector: str) -> Outcome:
    lines = [*understood_lines(result), result.message, *question_lines(result)]
    if result.record:
        lines.append(report_hint(result))
    return with_task_picture(
        Outcome(result.status, result.message, task_details(result, detector), lines), result
    )
