"""What docs/reference/drivers.md promises of a path, by the true motion of the emulator's arm."""

import itertools
import math
import signal
import struct
import subprocess
import sys
import threading
import time
from contextlib import closing
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
from scipy.spatial import cKDTree

from clamp_core.cell.settings import CellConfig, Limits
from clamp_core.errors import ArmFaultError, CanceledError, ExecutionError, SetupError
from clamp_core.robot.files import load_robot
from clamp_core.robot.trajectory import Trajectory
from clamp_executor.arms.xarm.corners import blended
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.arms.xarm.link import Link
from clamp_executor.arms.xarm.outline import Outline
from clamp_executor.arms.xarm.segments import Segment, segments_of
from clamp_executor.arms.xarm.window import Window
from clamp_sim.emulator.commands import move_joints
from clamp_sim.emulator.controller import Controller
from clamp_sim.emulator.server import Emulator
from clamp_sim.world import TICK
from tests.clamp_executor.arms.xarm.paths import LIMITS, after_call, run, swing, through, unwatched
from tests.emulated import free_port
from tests.support import ROOT, eventually

DEFAULT = Limits()
# Up, across, down and back: right angles, a slant and a reversal.
TOUR = [(-0.04, -0.4, 0.3), (0.15, -0.4, 0.3), (0.2, -0.3, 0.15), (0.2, -0.3, 0.2), (0.2, -0.3, 0.17)]
KILLED_CLIENT = """
import os, signal, sys
from tests.clamp_executor.arms.xarm.paths import *
from clamp_core.cell.address import Address
from clamp_executor.arms.xarm.driver import XArm7

limits = Limits(speed=0.3, longest_move=0.05)
arm = XArm7(Address.parse(sys.argv[1]), CellConfig(limits=limits))
start = arm.joints()

def die(joints):
    if abs(joints - start).max() > 0.2:
        os.kill(os.getpid(), signal.SIGKILL)

with arm.engaged():
    arm.follow(swing(arm.robot, start, start + [1, 0, 0, 0, 0, 0, 0], limits), die)
"""


class IntruderError(Exception):
    pass


class Traced:
    """An emulator in this process, which notes the arm's true joints at each tick."""

    def __init__(self, cell):
        for _ in range(5):
            try:
                self.emulator = Emulator(cell, free_port(), speed=2)
                break
            except SetupError:
                continue
        self.address = self.emulator.address
        self.controller = self.emulator.controller
        self.outline = Outline(cell.world.robot)
        self.joints = []
        self.sendings = []
        """For each tick before which a move came, its number and a copy of the controller's queue."""
        self._world = cell.world
        self._world.on_tick.append(self._note)
        self._thread = threading.Thread(target=self.emulator.run)
        self._thread.start()

    def close(self):
        self.emulator.close()
        self._thread.join()

    def wire(self):
        return [event.what for event in list(self.emulator.log)]

    def _note(self):
        self.joints.append(self._world.arm_positions())
        motion = self.controller.motion
        if motion.pending and not (self.sendings and np.array_equal(self.sendings[-1][1].end, motion.end)):
            self.sendings.append((len(self.joints), deepcopy(motion)))

    def run_ons(self):
        """For each move that was sent, how the arm would have gone on if that had been the last."""
        for _, motion in self.sendings:
            joints = [motion.joints]
            while motion.pending:
                motion.advance(TICK, is_braking=False)
                joints.append(motion.joints)
            yield joints


@pytest.fixture
def traced(make_cell):
    with closing(Traced(make_cell([]))) as running:
        yield running


def connect(traced, limits):
    return closing(XArm7(traced.address, CellConfig(limits=limits)))


def travel(outline, postures):
    """Of the point of the robot that goes furthest."""
    return np.linalg.norm(np.diff(outline.at(np.array(postures)), axis=0), axis=2).sum(axis=0).max()


def worst_stray(outline, trajectory, joints):
    """How far any point of the robot ever was from its place in the nearest posture of the path."""
    fine = np.array([trajectory.at(t) for t in np.linspace(0, trajectory.duration, 4000)])
    path, taken = outline.at(fine), outline.at(np.array(joints))
    _, nearest = cKDTree(path.reshape(len(path), -1)).query(taken.reshape(len(taken), -1))
    return np.linalg.norm(taken - path[nearest], axis=2).max()


def speeds(robot, joints):
    """Of the tool and of the fastest joint, over three ticks, which smooths the servos' ripple."""
    joints = np.array(joints)
    tools = robot.tool_pose(joints)[:, :3, 3]
    tool_steps = np.linalg.norm(tools[3:] - tools[:-3], axis=1)
    return tool_steps / (3 * TICK), np.abs(joints[3:] - joints[:-3]).max(axis=1) / (3 * TICK)


def follow_traced(traced, arm, trajectory, watch=unwatched):
    with arm.engaged():
        first = len(traced.joints)
        arm.follow(trajectory, watch)
        return traced.joints[first:]


@pytest.mark.parametrize(("limits", "lateness"), [(DEFAULT, 0), (LIMITS, 0), (LIMITS, 0.4)])
def test_the_arm_keeps_to_the_path_the_limits_and_the_longest_move(traced, limits, lateness):
    pauses = itertools.cycle([0, 0, 0, lateness])
    with connect(traced, limits) as arm:
        trajectory = through(arm.robot, arm.joints(), TOUR, limits)
        joints = follow_traced(traced, arm, trajectory, lambda _: time.sleep(next(pauses)))
        assert arm.joints() == pytest.approx(trajectory.positions[-1], abs=0.002)
    tool_speeds, joint_speeds = speeds(arm.robot, joints)
    assert worst_stray(traced.outline, trajectory, joints) < 0.003
    # The simulated servos overshoot a little at a corner.
    assert tool_speeds.max() < 1.1 * limits.speed
    assert joint_speeds.max() < 1.1 * limits.fastest_joint
    assert np.count_nonzero(joint_speeds > 0.001) * TICK > 0.98 * trajectory.duration
    assert max(travel(traced.outline, joints) for joints in traced.run_ons()) <= limits.longest_move


def test_a_window_that_is_kept_filled_has_no_stop_and_loses_little_time(make_cell):
    """Simulated time passes only here, so the machine's load cannot make a poll late."""
    world = make_cell([]).world
    controller = Controller(world)
    controller.kinematics.tool_offset = [0, 0, 172, 0, 0, 0]
    trajectory = through(world.robot, world.arm_positions(), [(0.2, -0.4, 0.2), (0.28, -0.3, 0.2)], DEFAULT)
    outline = Outline(world.robot)
    segments = blended(segments_of(trajectory, outline, DEFAULT), outline)
    window = Window(segments, DEFAULT.longest_move)
    joints, commanded = [], []
    while not window.is_all_sent or controller.motion.pending:
        for move in window.due():
            radius = -1 if move.radius is None else 1000 * move.radius
            move_joints(controller, struct.pack("<10f", *move.end, move.speed, 10, radius), blends=True)
        # A poll five times a second is enough.
        for _ in range(10):
            controller.tick()
            joints.append(world.arm_positions())
            commanded.append(controller.motion.joints)
        window.note_position(joints[-1])
    tool_speeds, _ = speeds(world.robot, joints)
    under_way = np.flatnonzero(tool_speeds > 0.05)
    assert len(segments) > 15
    assert speeds(world.robot, commanded)[0].max() < 1.005 * DEFAULT.speed
    assert tool_speeds[under_way[0] : under_way[-1]].min() > 0.05
    assert len(joints) * TICK < 1.1 * trajectory.duration


def test_a_slow_part_of_a_path_stays_slow():
    robot = load_robot("xarm7")
    postures = robot.home + np.outer(np.linspace(0, 0.4, 41), np.eye(7)[0])
    seconds = np.repeat([0.05, 0.25], 20)
    segments = segments_of(Trajectory(np.hstack([0, seconds.cumsum()]), postures), Outline(robot), DEFAULT)
    for segment in segments:
        assert segment.speed == pytest.approx(0.04 if segment.end[0] > 0.2001 else 0.2)


def test_where_a_path_meets_itself_the_arm_is_taken_to_be_at_the_earlier_place():
    places = [np.full(7, angle) for angle in (0, 0.1, 0, -0.1, -0.2)]
    window = Window([Segment(*ends, speed=1, travel=0.04) for ends in itertools.pairwise(places)], 0.1)
    assert len(list(window.due())) == 2
    window.note_position(np.full(7, 0.05))
    assert list(window.due()) == []
    window.note_drained()
    assert len(list(window.due())) == 2


def test_in_a_pure_turn_the_longest_move_bounds_the_fingers(traced):
    limits = Limits(speed=0.5, longest_move=0.04)
    with connect(traced, limits) as arm:
        start = arm.joints()
        follow_traced(traced, arm, swing(arm.robot, start, start + 2 * np.eye(7)[6], limits))
        assert arm.joints()[6] == pytest.approx(start[6] + 2, abs=0.005)
    assert 0.1 < max(joints[-1][6] - joints[0][6] for joints in traced.run_ons()) < math.radians(30)


def test_a_killed_client_moves_the_arm_at_most_the_longest_move(traced):
    client = subprocess.run([sys.executable, "-c", KILLED_CLIENT, str(traced.address)], cwd=ROOT, check=False)
    assert client.returncode == -signal.SIGKILL
    eventually(lambda: not traced.emulator.status()["moving"])
    last_sent, _ = traced.sendings[-1]
    assert 0.01 < travel(traced.outline, traced.joints[last_sent:]) <= 0.05
    assert "stop" not in traced.wire()


def raise_after(start, radians, then=lambda: None):
    def watch(joints):
        if np.abs(joints - start).max() > radians:
            then()
            raise IntruderError

    return watch


def test_when_the_watch_raises_the_arm_rests_on_its_path_and_goes_on_with_no_reset(traced):
    with connect(traced, DEFAULT) as arm, arm.engaged():
        start = arm.joints()
        end = start + 0.6 * np.eye(7)[0]
        trajectory = swing(arm.robot, start, end, DEFAULT)
        with pytest.raises(IntruderError):
            arm.follow(trajectory, raise_after(start, 0.1, arm.flange_pose))
        rests_at = arm.joints()
        assert traced.wire()[-3:] == ["pause", "stop", "resume"]
        assert (traced.controller.motion.pending, rests_at[0] < end[0] - 0.1) == ([], True)
        assert worst_stray(traced.outline, trajectory, traced.joints) < 0.003
        arm.follow(swing(arm.robot, rests_at, start, DEFAULT), unwatched)
        assert arm.joints() == pytest.approx(start, abs=0.002)


@pytest.mark.parametrize(
    ("state", "moment", "cause"),
    [
        (3, "before", "paused it"),
        (4, "before", "stopped it"),
        (6, "before", "stopped it"),
        (4, "braking", "stopped it"),
    ],
)
def test_a_stop_from_elsewhere_latches_though_the_watch_raised_too(traced, state, moment, cause):
    with connect(traced, DEFAULT) as arm, closing(Link(traced.address)) as pendant:
        start = arm.joints()
        interfere = partial(pendant.call, "set_state", state)
        then = interfere if moment == "before" else partial(after_call, arm, "get_servo_angle", interfere)
        trajectory = swing(arm.robot, start, start + np.eye(7)[0], DEFAULT)
        with pytest.raises(ArmFaultError, match=cause):
            follow_traced(traced, arm, trajectory, raise_after(start, 0.05, then))
        with pytest.raises(ArmFaultError, match="clamp reset"):
            run(arm)
    assert "resume" not in traced.wire()[traced.wire().index("move") :]


def test_a_stop_reaches_the_wire_while_the_watch_is_still_busy(traced):
    """So its delay is that of two requests. `benchmarks.stop_latency` measures it."""

    def stop_from_another_thread(_joints):
        stopper = threading.Thread(target=arm.stop)
        stopper.start()
        stopper.join(30)
        assert traced.wire()[-1] == "stop"

    with connect(traced, DEFAULT) as arm:
        start = arm.joints()
        with pytest.raises(CanceledError):
            follow_traced(
                traced, arm, swing(arm.robot, start, start + np.eye(7)[0], DEFAULT), stop_from_another_thread
            )
    assert (traced.wire()[-1], traced.controller.motion.pending) == ("stop", [])


def test_the_driver_checks_a_path_again_whoever_planned_it(traced):
    with connect(traced, DEFAULT) as arm, arm.engaged():
        start = arm.joints()
        base, shoulder, *_, wrist = np.eye(7)
        slow = Limits(speed=0.01)
        for cause, trajectory in (
            ("faster than", swing(arm.robot, start, start + 0.3 * base, Limits(speed=0.15, joint_speed=0.5))),
            ("faster than", swing(arm.robot, start, start + wrist, Limits(joint_speed=1))),
            ("begin where the arm is", swing(arm.robot, start + 0.02 * base, start + base, slow)),
            ("joint2 past its limit", swing(arm.robot, start, start - 2 * shoulder, slow)),
            ("rising times", Trajectory(np.zeros(2), np.array([start, start + base]))),
            ("rising times", Trajectory(np.arange(2.0), np.array([start, start * np.nan]))),
        ):
            with pytest.raises(ExecutionError, match=cause):
                arm.follow(trajectory, unwatched)
        arm.follow(Trajectory(np.arange(2.0), np.array([start, start])), unwatched)
    assert "move" not in traced.wire()
