"""The Code-as-Policies primitives that skills are written over. No model text is ever run as code."""

from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import HOLLOW_KINDS, TABLE, Scene
from clamp_executor.belief import Belief
from clamp_executor.manipulation.articulation import contents_of
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.guard import Waypoint
from clamp_executor.motion.mover import Mover
from clamp_executor.motion.paths import APPROACH
from clamp_executor.observer import Observer
from clamp_executor.queries import Queries


class Primitives(Queries):
    """What a skill may do: a facade over the hand, the observer and the mover.

    Things go by their entities' names, and positions are in metres in the robot's base frame.
    A motion blocks until it is done, and raises `ExecutionError` if it cannot be.
    """

    def __init__(self, belief: Belief, mover: Mover, hand: Hand, observer: Observer) -> None:
        super().__init__(belief, mover)
        self._hand = hand
        self._observer = observer

    def look(self) -> Scene:
        """Move the arm out of the camera's way, and perceive."""
        return self._observer.look()

    def pick(self, name: str) -> None:
        """Grasp a thing from above. The next motion lifts it."""
        if load := self._belief.load:
            raise ExecutionError(f"the gripper already holds {load.entity.name}")
        if not self.is_obj_visible(name):
            raise ExecutionError(f"{name} cannot be seen, so it cannot be grasped")
        self._hand.pick(self.entity(name))

    def put_first_on_second(self, first: str, second: str | Floats, inside: bool | None = None) -> None:
        """Pick `first`, unless it is held, and put it at an entity, an x and y, or anywhere on the `table`.

        It goes inside a container and on top of anything else, unless `inside` says which.
        """
        if self.scene.held != first:
            self.pick(first)
        if not isinstance(second, str):
            self._hand.place_on_table(np.asarray(second)[:2])
        elif second == TABLE:
            self._hand.place_on_table()
        else:
            base = self.entity(second)
            if inside is None:
                inside = base.kind in HOLLOW_KINDS
            fixture = self.fixture(second) if inside and base.kind == "fixture" else None
            self._hand.place_at(base, inside, fixture)

    def set_open(self, name: str, opening: bool) -> None:
        """Open or shut a fixture by its handle. Before it shuts things in, it sees that they are there."""
        if load := self._belief.load:
            raise ExecutionError(f"the gripper holds {load.entity.name}, so it cannot take a handle")
        shuts_things_in = not opening and bool(contents_of(name, self.scene))
        if shuts_things_in:
            self._observer.watch_contents_on_the_way(name)
        move = self._hand.reach_for_handle(self.entity(name), self.fixture(name), opening)
        # This is the last moment to see inside, though the hand may hide part of it.
        if shuts_things_in:
            self._observer.check_contents(name)
        self._hand.move_handle(move)

    def goto_pos(self, position: Sequence[float], straight: bool = False) -> None:
        """Take the fingertips there with any load: over everything and down, or in a `straight` line."""
        target = ToolPose(vector3(np.array(position, dtype=float)), self._mover.arm.pose().yaw)
        self._mover.require_in_workspace(target)
        load = self._belief.load
        if load and target.position[2] < self.scene.table_height + load.hang:
            raise ExecutionError(f"at that height {load.entity.name} would be pressed into the table")
        self._mover.follow([Waypoint(target, APPROACH)] if straight else self._mover.path_down_to(target))

    def get_ee_pos(self) -> Floats:
        """Where the fingertips are."""
        return np.array(self._mover.arm.pose().position)
