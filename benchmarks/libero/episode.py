"""One episode: CLAMP gets the instruction, a camera and an arm, and the referee judges."""

import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.libero.adapter import LONGEST_STEP, LiberoArm, LiberoCamera
from benchmarks.libero.film import Film
from benchmarks.libero.process import Call, Simulator
from benchmarks.runs import Record
from clamp_core.cell.settings import read_cell_config
from clamp_core.config import NO_MODEL, Models
from clamp_core.errors import ArmFaultError, InputError
from clamp_core.protocols import Planner
from clamp_executor.build import build_executor
from clamp_executor.result import TaskResult
from perception_bridge.build import build_perceiver

CELL = Path(__file__).with_name("cell.yaml")
MODELS = Models(things=NO_MODEL)
"""The defaults, without anything that the user has taught."""

_WIDTH, _HEIGHT = 1920, 1440
_MOST_QUESTIONS = 6


class Episode(NamedTuple):
    suite: str
    task: int
    state: int


def play(
    episode: Episode, simulator: Simulator, planner: Planner, records: Path, films: bool = False
) -> Record:
    instruction = simulator.referee("begin", *episode, LONGEST_STEP)
    start = time.perf_counter()
    film = Film(simulator.robot, instruction) if films else None
    result, questions = attempt(instruction, film or simulator.robot, planner, records)
    if film:
        film.save(records / "episode.gif")
    return {
        **episode._asdict(),
        "instruction": instruction,
        "status": result.status,
        "planner_status": result.planner_status,
        "message": result.message,
        "goal": result.goal,
        "setbacks": result.setbacks,
        "questions": questions,
        "record": str(result.record),
        "seconds": time.perf_counter() - start,
        **simulator.referee("verdict"),
    }


def attempt(instruction: str, robot: Call, planner: Planner, records: Path) -> tuple[TaskResult, list[str]]:
    """Returns how the task ended, and the questions on the way.

    A scripted user, who knows nothing, approves each plan and takes the first option of each question.
    """
    config = read_cell_config(CELL).with_records_in(records)
    perceiver = build_perceiver(LiberoCamera(robot, _WIDTH, _HEIGHT), MODELS, config.work_box)
    arm = LiberoArm(robot, config.robot_model())
    executor = build_executor(perceiver, planner, arm, config, ask=lambda *_: None, record_notes={})
    questions = []
    try:
        result = executor.run(instruction)
        while result.question and len(questions) < _MOST_QUESTIONS:
            questions.append(result.question.text)
            result = executor.run(result.question.options[0])
    except (ArmFaultError, InputError):
        assert executor.conversation.last, "every task is noted, however it ends"
        result = executor.conversation.last
    return result, questions
