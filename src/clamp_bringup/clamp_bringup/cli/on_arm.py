"""What `clamp run` and `clamp chat` share: an executor on an xArm7, or on 'clamp emulate', with no ROS."""

from __future__ import annotations

import signal
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import closing, contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, TypeVar

from clamp_bringup.cli import options, robot
from clamp_core.config import FAST_DETECTOR
from clamp_core.errors import InputError
from clamp_core.interrupt import in_background
from clamp_core.plan import PlanResult
from clamp_core.program import noted_signals
from clamp_planner.build import PlannerFactory

if TYPE_CHECKING:
    from clamp_executor.arms.xarm.driver import XArm7
    from clamp_executor.loop.executor import Executor

Value = TypeVar("Value")

_POLL = 0.01
_WIND_DOWN = 5.0


class ArmSetup:
    """Reads all that the options name, so that a mistake is told before the arm is connected."""

    def __init__(self, arguments: Namespace) -> None:
        from clamp_executor.skills.own import load_skills

        self._arguments = arguments
        self._config = robot.config_from(arguments)
        models = options.models_from(arguments)
        self._models = models.without_language() if arguments.fast else models
        self._skills = load_skills(self._config.skills)
        self._factory = PlannerFactory(self._models)
        self.planner = self._factory.from_file(arguments.domain, for_scenes=True)
        self.detector = FAST_DETECTOR if arguments.fast else "models"

    @contextmanager
    def connected(self, ask: Callable[[PlanResult, float], None]) -> Iterator[tuple[Executor, XArm7]]:
        """Connects and loads the models. `ask` has each plan approved, unless the options turn that off."""
        from clamp_bringup.hardware import wiring
        from clamp_executor.arms.xarm.emulated_cell import adopt_emulated_cell
        from clamp_executor.build import build_executor
        from perception_bridge.build import build_perceiver, loaded_detector
        from perception_bridge.sources.emulator import EmulatorCamera
        from perception_bridge.sources.steady import SteadyDepth

        arguments, models = self._arguments, self._models
        with robot.connect(self._config) as arm, closing(wiring.open_camera(self._config, arm)) as camera:
            fast_detector = None
            if arguments.fast:
                if not isinstance(camera, EmulatorCamera):
                    raise InputError(
                        "--fast takes masks from the simulator, so it is for the emulator alone."
                    )
                fast_detector = camera
            config = adopt_emulated_cell(self._config, arm)
            arm.claim()
            # Nothing moves unless the camera works.
            camera.read()
            # Loading can hold up every thread, and so a stop. It is over before the arm is engaged.
            self._factory.load_models()
            finder = fast_detector or loaded_detector(models, config.work_box)
            executor = build_executor(
                build_perceiver(SteadyDepth(camera), models, config.work_box, finder),
                self.planner,
                arm,
                config.with_records_in(arguments.records),
                skills=self._skills,
                ask=None if arguments.no_approval else ask,
                record_notes={
                    "detector": self.detector,
                    "domain": str(arguments.domain),
                    "models": asdict(models),
                },
            )
            yield executor, arm


def until_signalled(arm: XArm7, work: Callable[[], Value]) -> Value:
    """The work has a thread of its own, so that a signal halts the arm at once even while a model runs."""
    with noted_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        outcome = in_background(work)
        while not (signals or outcome.done()):
            wait([outcome], _POLL)
        if signals:
            arm.latch("it was interrupted")
            wait([outcome], _WIND_DOWN)
            raise KeyboardInterrupt
    return outcome.result()
