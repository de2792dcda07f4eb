"""Where UFACTORY's manuals say what a controller does: the emulator does it, and the driver copes."""

import math
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from clamp_core.cell.settings import ArmSettings
from clamp_core.errors import ArmFaultError, CanceledError, ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.arms.xarm.link import Link
from tests.clamp_executor.arms.xarm.test_driver import LIMITS, nudge, run
from tests.emulated import Emulated
from tests.support import eventually

IDLE, STOPPED, RECONFIGURED = 2, 4, 5


@pytest.fixture
def arm(emulator):
    with closing(XArm7(emulator.address, ArmSettings(), LIMITS)) as connected:
        yield connected


@pytest.fixture
def pendant(emulator):
    """Another program, such as the vendor's app."""
    with closing(Link(emulator.address)) as connected:
        yield connected


def turn(arm, angle, speed=0.5):
    now = arm.pose()
    arm.move(ToolPose(now.position, now.yaw + angle), speed)


def after_call(arm, name, then):
    plain = arm.link.call

    def call(method, *arguments, **options):
        value = plain(method, *arguments, **options)
        if method == name:
            then()
        return value

    arm.link.call = call


def test_a_critical_setting_gives_state_5_until_state_0(pendant):
    for method, *arguments in (
        ("core.set_tcp_load", 1, [0, 0, 50]),
        ("core.set_collis_sens", 4),
        ("core.set_tcp_offset", [0, 0, 100, 0, 0, 0]),
        ("set_mode", 0),
        ("clean_error",),
    ):
        pendant.call(method, *arguments)
        assert pendant.call("get_state") == RECONFIGURED, method
        pendant.call("set_state", 0)
        assert pendant.call("get_state") == IDLE


def test_a_pure_turn_takes_its_rate_from_the_speed():
    from clamp_sim.emulator.line import progress
    from clamp_sim.world import TICK

    for speed, degrees_a_second in ((1000, 180), (30, 5.4)):
        shares = progress(0, math.radians(90), speed, 50_000)
        assert 90 * np.diff(shares).max() / TICK == pytest.approx(degrees_a_second, rel=0.04)


def test_firmware_2_tells_of_a_moves_end_and_a_dry_run_moves_nothing(emulator, pendant):
    pose, frames = pendant.call("get_position"), []
    pose[2] += 20
    pendant.call("set_position", *pose, only_check_type=1)
    assert (pendant.call("get_cmdnum"), emulator.wire()) == (0, [])
    pendant.sdk.register_feedback_callback(frames.append)
    pendant.call("set_feedback_type", 2)
    pendant.call("set_position", *pose, speed=100)
    frame = eventually(lambda: frames)[0]
    assert (len(frame), frame[6], frame[8], frame[9], frame[12]) == (21, 0xFF, 2, 21, 0)
    assert pendant.call("get_position")[2] == pytest.approx(pose[2], abs=1)


@pytest.mark.parametrize("firmware", ["1.11.100", "2.7.103"])
def test_the_first_task_sets_the_tool_up_and_moves(tmp_path, firmware):
    settings = ArmSettings(payload=1.25, collision_sensitivity=4)
    with (
        Emulated(tmp_path, options=("--firmware", firmware)) as emulator,
        closing(XArm7(emulator.address, settings, LIMITS)) as arm,
    ):
        arm.link.call("set_self_collision_detection", False)
        arm.link.await_report(after=0.1)
        run(arm, partial(nudge, arm))
        sdk = arm.link.sdk
        assert firmware in sdk.version
        assert (sdk.tcp_load[0], sdk.collision_sensitivity, sdk.self_collision_params[:2]) == (
            1.25,
            4,
            [1, 1],
        )
        assert arm.pose().position == pytest.approx((0.05, -0.4, 0.2), abs=0.002)


def test_a_tool_shape_from_the_vendors_app_can_be_kept(emulator, pendant):
    pendant.call("set_collision_tool_model", 21, radius=90, height=200)
    with closing(XArm7(emulator.address, ArmSettings(self_collision_model="keep"), LIMITS)) as arm:
        run(arm)
        assert arm.link.sdk.self_collision_params[1:] == [21, [90, 200, 0, 0, 0, 0]]


def test_a_setting_that_is_not_taken_is_a_fault(emulator, arm, monkeypatch):
    monkeypatch.setattr(arm.link.sdk.core, "set_tcp_load", lambda *_, **__: [0])
    with pytest.raises(ArmFaultError, match="does not take the payload"):
        run(arm, partial(nudge, arm))
    assert "move" not in emulator.wire()


def test_a_slow_turn_and_reduced_mode_are_no_timeouts(tmp_path):
    with Emulated(tmp_path, speed=1) as slow, closing(XArm7(slow.address, ArmSettings(), LIMITS)) as arm:
        run(arm, partial(turn, arm, math.radians(40), speed=0.03))
        arm.link.call("set_reduced_max_tcp_speed", 15)
        arm.link.call("set_reduced_mode", True)
        x, y, z = arm.pose().position
        run(arm, lambda: arm.move(ToolPose((x, y, z + 0.09), arm.pose().yaw), 0.5))
        assert arm.pose().position[2] == pytest.approx(z + 0.09, abs=0.002)


def test_a_joint_limit_past_half_a_turn_is_seen(arm):
    def wind_the_wrist():
        while (left := math.tau - 0.015 - arm.link.call("get_servo_angle")[6]) > 1.4:
            turn(arm, -1.2)
        pose = arm.link.call("get_position")
        assert abs(arm.link.call("get_inverse_kinematics", pose)[6]) <= math.pi
        turn(arm, -left)

    with pytest.raises(ExecutionError, match="joint 7 to its limit"):
        run(arm, wind_the_wrist)


def test_simulation_mode_is_refused_by_tasks_resets_and_teaching(emulator, arm, pendant):
    pendant.call("set_simulation_robot", True)
    eventually(lambda: arm.link.sdk.is_simulation_robot)
    for use in (partial(run, arm, partial(nudge, arm)), arm.reset, arm.flange_pose):
        with pytest.raises(ArmFaultError, match="simulation mode"):
            use()
    assert emulator.wire() == []


@pytest.mark.parametrize(("fault", "cause"), [("simulation", "simulation mode"), ("collision", "error 31")])
@pytest.mark.parametrize("last", ["move", "grip"])
def test_a_fault_in_a_tasks_last_motion_is_no_success(emulator, arm, fault, cause, last):
    steps = {"move": partial(turn, arm, 0.01), "grip": lambda: arm.grip(arm.finger_gap())}
    emulator.inject(fault, after=1)
    with pytest.raises(ArmFaultError, match=cause):
        run(arm, steps[last])


def test_the_joint_angles_on_show_are_those_of_the_arm_at_rest(arm, pendant):
    with arm.engaged():
        for angle in (0.5, -0.5, 0.5):
            turn(arm, angle)
            shown = list(arm.link.sdk.angles)
            assert shown == pytest.approx(pendant.call("get_servo_angle"), abs=0.005)


def test_a_tool_offset_changed_during_a_task_ends_it(emulator, arm, pendant):
    def change():
        pendant.call("core.set_tcp_offset", [0, 0, 150, 0, 0, 0])
        pendant.call("set_state", 0)
        arm.link.await_report(after=0.1)

    with pytest.raises(ArmFaultError, match="changed its tool offset"):
        run(arm, change, partial(nudge, arm))
    assert "move" not in emulator.wire()


def cancel():
    raise CanceledError("Canceled.")


def test_a_cancel_is_resumed_but_not_a_stop_that_came_just_before_it(emulator, arm, pendant):
    with pytest.raises(CanceledError):
        run(arm, cancel)
    with pytest.raises(CanceledError):
        run(arm, arm.link.await_report, partial(pendant.call, "set_state", STOPPED), cancel)
    with pytest.raises(ArmFaultError, match="stopped"):
        run(arm)
    assert emulator.wire()[-2:] == ["stop", "stop"]


def test_resuming_after_a_cancel_clears_no_error(emulator, arm, pendant):
    with pytest.raises(CanceledError):
        run(arm, cancel)
    after_call(arm, "get_position", partial(emulator.inject, "collision"))
    with pytest.raises(ArmFaultError, match="error 31"):
        run(arm)
    assert pendant.call("get_err_warn_code")[0] == 31


def test_a_stop_during_a_reset_stands(emulator):
    for moment in ("clean_error", "motion_enable", "set_mode", "clean_gripper_error"):
        with closing(XArm7(emulator.address, ArmSettings(), LIMITS)) as arm:
            after_call(arm, moment, partial(arm.latch, "it was stopped by hand"))
            with pytest.raises((ArmFaultError, CanceledError)):
                arm.reset()
            assert "resume" not in emulator.since("stop"), moment
            with pytest.raises(ArmFaultError, match="stopped by hand"):
                arm.require_usable()
