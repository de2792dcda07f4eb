"""Plays a bag's camera, and nothing else, on the topics that the perception node reads."""

import time
from pathlib import Path
from typing import Any

from std_srvs.srv import SetBool

from clamp_core.errors import ClampError, InputError
from clamp_core.frame import Frame
from clamp_core.ros.camera import FramePublisher
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from perception_bridge.ros.parameters import declare_camera_parameters, depth_unit_of, mounting_of
from perception_bridge.sources.bag.source import BagOptions, BagSource

_PERIOD = 0.5


class BagNode(ManagedNode):
    """Frames keep their recorded stamps, so that nothing which needs a live camera takes them for one."""

    def __init__(self) -> None:
        super().__init__("bag")
        self.declare("path", "", "A bag's folder, or its .mcap, .db3 or .bag file.")
        self.declare("at", 0.0, "Seconds from the bag's start at which to begin.", (0.0, 1e6))
        self.declare("paused", False, "Begin paused. A paused or finished bag repeats its current frame.")
        self.declare("color_topic", "", "The bag's colour images. Empty to find them.")
        self.declare("depth_topic", "", "The bag's depth images. Empty to find them.")
        declare_camera_parameters(self)
        self._publisher = FramePublisher(self)
        self._source: BagSource | None = None
        self._frame: Frame | None = None
        self._fault: ClampError | None = None
        self._paused = False
        self._ticked = time.monotonic()
        self.create_service(SetBool, "bag/pause", self._pause)
        self.create_timer(_PERIOD, self._play, clock=self.wall_clock)

    def set_up(self) -> None:
        setting = self.setting
        if not setting("path"):
            raise InputError("No bag was given. Set the parameter 'path'.")
        options = BagOptions(
            setting("color_topic"), setting("depth_topic"), mounting_of(self), depth_unit_of(self)
        )
        self._source = BagSource(Path(setting("path")).expanduser(), options, setting("at"))
        self._frame = self._source.read()
        self._paused = setting("paused")
        self._ticked = time.monotonic()

    def tear_down(self) -> None:
        if self._source:
            self._source.close()
        self._source = None

    def trouble(self) -> ClampError | None:
        return self._fault

    def _pause(self, request: Any, response: Any) -> Any:
        self._paused = request.data
        response.success = True
        return response

    def _play(self) -> None:
        now = time.monotonic()
        elapsed = now - self._ticked
        self._ticked = now
        if not (self.jobs.accepting and self._source and self._frame):
            return
        if not self._paused and self._source.at < self._source.duration:
            self._source.at = min(self._source.at + elapsed, self._source.duration)
            try:
                self._frame = self._source.read()
                self._fault = None
            except InputError as error:
                self._fault = error
        self._publisher.publish(self._frame, self._frame.base_frame)


def main() -> None:
    run_node(BagNode)
