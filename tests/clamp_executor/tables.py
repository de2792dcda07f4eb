"""Simulated tables with an executor at them, and ways to meddle as it works."""

from clamp_core.cell.settings import CellConfig
from clamp_core.engine import load_mujoco
from clamp_executor.build import build_executor
from clamp_planner.build import build_planner
from clamp_sim import objects
from clamp_sim.mjcf import HAND
from clamp_sim.onlooker import Onlooker
from clamp_sim.teaching import taught_cell
from clamp_sim.truth import true_relations
from clamp_sim.wrist_camera import viewing_pose
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS, lines

TASK = "put the apple in the bowl"


def bottle(height):
    shape = {"type": "cylinder", "size": f"0.035 {height / 2}", "pos": f"0 0 {height / 2}"}
    return objects.Thing("bottle", [objects.Skin(shape, objects.PAINTS["green"])], [shape], 0.6, 0.035)


class Rig:
    """An executor in a simulated cell, with the fast detector. It stands between the two as the perceiver."""

    def __init__(self, cell, planner=None, **options):
        self.cell = cell
        self.world = cell.world
        config = CellConfig(fixtures=taught_cell(self.world.fittings.values()).fixtures)
        if self.world.camera_setup.is_on_wrist:
            viewing = viewing_pose(self.world.camera_setup)
            config = config.with_usual_viewing_pose(viewing.position, viewing.yaw)
        self.perceiver = build_perceiver(cell.camera, NO_MODELS, config.work_box, cell.fast_detector)
        self.peek = self.perceiver.peek
        self.looks = []
        """What perception gave at each."""
        self.before_look = {}
        """What someone does just before the look of that number, counted from 0."""
        self.after_look = {}
        self.before_step = {}
        """The same for the steps of a task."""
        self.asked = []
        """The steps of each plan that was offered for approval."""
        planner = planner or build_planner(NO_MODELS)
        self.executor = build_executor(
            self,
            planner,
            cell.arm,
            config.at_simulated_speed(),
            onlooker=Onlooker(cell.world).vouches,
            **options,
        )
        self.executor.on_progress = self._on_progress
        self.run = self.executor.run

    def perceive(self, phrases=(), robot=()):
        self.before_look.pop(len(self.looks), lambda: None)()
        self.looks.append(self.perceiver.perceive(phrases, robot))
        self.after_look.pop(len(self.looks) - 1, lambda: None)()
        return self.looks[-1]

    def with_approver(self, meanwhile=lambda: None):
        """Each plan is approved, unless `meanwhile` raises."""

        def approve(plan):
            self.asked.append(lines(plan))
            meanwhile()

        self.executor.approver = approve
        return self

    def once(self, condition, action):
        """Does that at the first tick at which the condition holds."""

        def check():
            if condition():
                self.world.on_tick.remove(check)
                action()

        self.world.on_tick.append(check)

    def hold_hand_at(self, point):
        self.world.data.mocap_pos[self.world.model.body(HAND).mocapid] = point
        load_mujoco().mj_kinematics(self.world.model, self.world.data)

    def withdraw_hand(self):
        self.hold_hand_at(self.world.model.body(HAND).pos)

    def true(self):
        return set(map(str, true_relations(self.world)))

    @property
    def tool(self):
        return self.world.tool_pose()[:3, 3]

    def _on_progress(self, progress):
        if progress.stage == "acting":
            self.before_step.pop(len(progress.task.steps) - 1, lambda: None)()
