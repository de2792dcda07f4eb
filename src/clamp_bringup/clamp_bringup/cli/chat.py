"""Talk to a simulated robot, or to an xArm7: give tasks, follow up, ask about the table, or say stop."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from clamp_bringup.cli import options, robot
from clamp_bringup.cli.on_arm import ArmSetup, until_signalled
from clamp_bringup.cli.outcome import FAST_LABEL, Outcome
from clamp_bringup.cli.table_options import add_table_options
from clamp_core.config import FAST_DETECTOR
from clamp_core.errors import InputError
from clamp_core.plan import PlanResult, Source
from clamp_planner.build import PlannerFactory

if TYPE_CHECKING:
    from clamp_bringup.chat.lines import Lines

Show = Callable[[str], None]


def add_arguments(parser: ArgumentParser) -> None:
    add_table_options(parser)
    robot.add_robot_options(parser)
    parser.add_argument("--no-approval", action="store_true", help="on an arm, move without a typed yes")
    parser.add_argument(
        "--fast", action="store_true", help="take masks and names from the simulator, and load no model"
    )
    options.add_records_option(parser)
    options.add_domain_options(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.chat.lines import Lines

    has_table = arguments.task is not None or arguments.scene is not None
    if has_table and arguments.robot_ip:
        raise InputError("--task and --scene are for the simulator, and --robot-ip for an arm. Give one.")
    if sys.stdin is None:
        raise InputError("Standard input is closed. Run this at a terminal, or pipe lines to it.")
    rules = options.rules_from(arguments)
    show = partial(print, file=arguments.live_output, flush=True)
    is_on_arm = not has_table and (arguments.config or arguments.robot_ip)
    talk = _talk_to_arm if is_on_arm else _talk_to_simulator
    details = talk(arguments, rules, Lines(sys.stdin.fileno()), show)
    message = "The conversation has ended."
    return Outcome("ok", message, details, [message, FAST_LABEL] if arguments.fast else [])


def _talk_to_arm(arguments: Namespace, rules: Source | None, lines: Lines, show: Show) -> dict[str, Any]:
    from clamp_bringup.chat.session import GREETING, Chat
    from clamp_bringup.hardware import mailbox
    from clamp_executor.loop.approval import Pending
    from clamp_executor.talk.dialogue import Dialogue

    def ask(plan: PlanResult, seconds: float) -> None:
        with lines.approval() as typed:
            mailbox.await_answer(Pending(plan, seconds), show, typed)

    if not robot.config_from(arguments).robot_ip:
        raise InputError(
            f"{arguments.config} has no robot_ip. Give --robot-ip for an arm, "
            "or --task or --scene for the simulator."
        )
    setup = ArmSetup(arguments)
    with setup.connected(ask) as (executor, arm):
        dialogue = Dialogue(executor, arm.stop, arm.engaged)
        chat = Chat(dialogue, lines, show, arm.reset, rules, setup.detector, partial(until_signalled, arm))
        show(GREETING)
        return {"exchanges": chat.run(), "detector": setup.detector}


def _talk_to_simulator(
    arguments: Namespace, rules: Source | None, lines: Lines, show: Show
) -> dict[str, Any]:
    from clamp_bringup.chat.session import GREETING, Chat
    from clamp_bringup.sim_run.simulation import cell_config
    from clamp_executor.build import build_executor
    from clamp_executor.skills.own import load_skills
    from clamp_executor.talk.dialogue import Dialogue
    from clamp_sim.build import cell_for, load_task
    from clamp_sim.onlooker import Onlooker
    from clamp_sim.truth import true_relations
    from perception_bridge.build import build_perceiver, loaded_detector
    from perception_bridge.sources.steady import SteadyDepth

    given = robot.config_from(arguments)
    task = load_task(arguments.task, arguments.scene, arguments.seed, cell_robot=given.robot_model())
    config = cell_config(task, given).with_records_in(arguments.records)
    skills = load_skills(config.skills)
    models = options.models_from(arguments)
    factory = PlannerFactory(models.without_language() if arguments.fast else models)
    planner = factory.from_file(arguments.domain, for_scenes=True)
    cell = cell_for(task, arguments.seed)

    factory.load_models()
    finder = cell.fast_detector if arguments.fast else loaded_detector(models, config.work_box)
    perceiver = build_perceiver(SteadyDepth(cell.camera), models, config.work_box, finder)
    detector = FAST_DETECTOR if arguments.fast else "models"
    notes = {
        "robot": task.robot.name,
        "domain": str(arguments.domain),
        "detector": detector,
        "models": None if arguments.fast else asdict(models),
    }
    onlooker = Onlooker(cell.world).vouches
    executor = build_executor(
        perceiver, planner, cell.arm, config, skills=skills, onlooker=onlooker, record_notes=notes
    )

    def reset(open_gripper: bool) -> str:
        if open_gripper:
            cell.arm.grip(cell.arm.robot.hand.max_gap)
        return "The arm is ready."

    show(GREETING)
    exchanges = Chat(Dialogue(executor, cell.arm.stop), lines, show, reset, rules, detector).run()
    truth = sorted(map(str, true_relations(cell.world)))
    return {"exchanges": exchanges, "detector": detector, "relations_in_simulator": truth}
