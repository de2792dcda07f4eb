"""Looks at the table, and keeps the belief up to date."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clamp_core.errors import RefusalError
from clamp_core.protocols import Perceiver
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.manipulation.articulation import contents_of, require_contents_stay
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.records.writing import Record


class Observer:
    """The looks of one task.

    Args:
        phrases: What each look asks perception to match.
        record: Each look is written to it.
    """

    def __init__(
        self,
        perceiver: Perceiver,
        mover: Mover,
        hand: Hand,
        belief: Belief,
        phrases: Sequence[str],
        record: Record,
    ) -> None:
        self._perceiver = perceiver
        self._mover = mover
        self._hand = hand
        self._belief = belief
        self._phrases = phrases
        self._record = record

    def look(self, known: Scene | None = None) -> Scene:
        """Move the arm out of the camera's way, over what is `known` or believed, and perceive."""
        self._hand.require_known_contents()
        self._hand.finish_grip()
        self._mover.park(known)
        self._hand.check_load()
        seen = self._perceiver.perceive(self._phrases)
        scene = self._belief.update(self._mover.self_filter().without_robot(seen))
        self._record.look(scene)
        return scene

    def glance(self) -> Scene | None:
        """Perceive with the arm where it is, and return the table as that would leave it known.

        The belief is not changed, since the arm may hide much. None if no table is in view.
        """
        self._hand.require_known_contents()
        seen = self._raw_view()
        if seen is None:
            return None
        self_filter = self._mover.self_filter()
        own = {entity.name for entity in seen.entities if self_filter.is_part_of_robot(entity)}
        if self._belief.load:
            own |= self._belief.scene.with_contents([self._belief.load.entity.name])
        things = self_filter.without_robot(seen, own)
        robot_points = np.concatenate([seen.obstacles, *(e.points for e in seen.entities if e.name in own)])
        scene = self._belief.merged_with(things, robot_points)
        self._record.look(scene)
        return scene

    def watch_contents_on_the_way(self, fixture: str) -> None:
        """Go towards the fixture's handle as far as leaves its contents in view, and check them from there.

        If the gripper would not hide them at the handle, there is no need.
        """
        scene = self._belief.scene
        contents = contents_of(fixture, scene)
        watched = np.array([e.position for e in scene.entities if e.name in contents and e.visible])
        handle = next((entity.handle for entity in scene.entities if entity.name == fixture), None)
        if handle is None or not len(watched):
            return
        if self._mover.arm.envelope.hides(handle.pose.position, watched, scene.camera_pose[:3, 3]):
            self._mover.approach_without_hiding(replace(handle.pose, yaw=self._mover.arm.pose().yaw), watched)
            self.check_contents(fixture)

    def check_contents(self, fixture: str) -> None:
        """Raises `ExecutionError` if, seen from here, something has gone from inside the fixture."""
        if view := self._raw_view():
            require_contents_stay(fixture, self._belief.scene, view)

    def _raw_view(self) -> Scene | None:
        """What perception makes of the view from here, arm and all. None if no table is in view."""
        try:
            return self._perceiver.perceive(self._phrases)
        except RefusalError:
            return None
