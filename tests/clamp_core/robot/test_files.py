import math
import os
import shutil
from xml.etree.ElementTree import tostring

import numpy as np
import pytest

from clamp_core.engine import load_mujoco
from clamp_core.errors import InputError
from clamp_core.robot.files import bundled_robots, load_robot, read_urdf
from clamp_core.robot.mjcf_writer import robot_mjcf
from clamp_core.robot.model import position_of
from clamp_core.robot.origins import origin_of, rpy_of
from clamp_core.robot.self_collision import SelfContacts
from clamp_core.robot.urdf_writer import robot_urdf
from tests.support import ROOT, outside_data

PLAIN_GRIPPER = (
    "plain_gripper: {mount: tool0, body: [0.06, 0.1, 0.1], finger: [0.02, 0.01, 0.05], max_gap: 0.07}"
)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def bare_ur(folder):
    return shutil.copy(ROOT / "src/clamp_core/clamp_core/robot/bundled/ur5e.urdf", folder)


def random_postures(robot, count=5):
    return np.random.default_rng(0).uniform(robot.lower, robot.upper, (count, len(robot.home)))


def poses_in_mujoco(model, positions):
    mujoco = load_mujoco()
    data = mujoco.MjData(model)
    for name, position in positions.items():
        data.joint(name).qpos = position
    mujoco.mj_kinematics(model, data)
    return data


@pytest.mark.parametrize("name", bundled_robots())
def test_mujoco_puts_every_link_and_shape_where_the_model_does(name):
    robot = load_robot(name)
    model = load_mujoco().MjModel.from_xml_string(tostring(robot_mjcf(robot), encoding="unicode"))
    assert model.body_mass.sum() == pytest.approx(sum(link.mass for link in robot.links))
    for posture in random_postures(robot):
        driven = dict(zip(robot.joint_names, posture, strict=True))
        driven[robot.hand.joint] = robot.hand.position_for(0.03)
        joints = [link.joint for link in robot.links if link.joint]
        data = poses_in_mujoco(model, {joint.name: position_of(joint, driven) for joint in joints})
        poses = robot.link_poses(posture, 0.03)
        assert data.site("tool").xpos == pytest.approx(robot.tool_pose(posture)[:3, 3])
        for link in robot.links:
            for number, shape in enumerate(link.shapes):
                geom = data.geom(f"{link.name}/{number}")
                pose = poses[link.name] @ shape.pose
                assert geom.xpos == pytest.approx(pose[:3, 3], abs=1e-5)
                assert geom.xmat == pytest.approx(pose[:3, :3].ravel(), abs=1e-5)


@pytest.mark.parametrize("name", ["xarm7", "panda", "ur5e"])
@pytest.mark.parametrize("suffix", [".urdf", ".xml"])
def test_a_description_alone_gives_the_same_robot(tmp_path, name, suffix):
    """The fingers, the tool, a home and the pairs are all inferred."""
    original = load_robot(name)
    text = robot_urdf(original) if suffix == ".urdf" else tostring(robot_mjcf(original), encoding="unicode")
    robot = load_robot(written(tmp_path / f"robot{suffix}", text))
    assert (robot.base, robot.joint_names) == (original.base, original.joint_names)
    assert (robot.hand.joint, robot.hand.fingers) == (original.hand.joint, original.hand.fingers)
    assert robot.hand.gaps == pytest.approx(original.hand.gaps, abs=1e-6)
    assert robot.lower == pytest.approx(original.lower)
    postures = random_postures(robot)
    assert robot.tool_pose(postures) == pytest.approx(original.tool_pose(postures), abs=0.005)
    assert robot.tool_pose(robot.home)[2, 2] == pytest.approx(-1, abs=1e-3)
    assert min(frame[2, 3] for frame in robot.joint_frames(robot.home)) > 0.1
    assert not SelfContacts(robot).at(robot.home)


def test_a_rotation_survives_being_written_as_roll_pitch_and_yaw():
    angles = np.random.default_rng(0).uniform(-3, 3, (30, 3))
    angles[:10, 1] = np.tile([math.pi / 2, -math.pi / 2], 5)
    for rpy in angles:
        assert origin_of(rpy=rpy_of(origin_of(rpy=rpy))) == pytest.approx(origin_of(rpy=rpy), abs=1e-9)


def test_the_benchmarks_panda_loads_as_it_is():
    folder = outside_data("robots/panda")
    robot = read_urdf(folder / "panda.urdf", folder / "panda.srdf")
    assert (robot.tool, robot.gripper) == ("panda_link8", None)
    assert robot.home == pytest.approx([0, -0.785, 0, -2.356, 0, 1.571, 0.785])
    assert robot.upper[3] == 0.0873
    assert {"panda_link0", "panda_link4"} in robot.never_colliding
    assert {"panda_link5", "panda_hand"} not in robot.never_colliding
    assert read_urdf(folder / "panda.urdf", tool="panda_hand").tool == "panda_hand"
    with pytest.raises(InputError, match="no gripper with two moving fingers"):
        load_robot(folder / "panda.urdf")


def test_a_robot_file_makes_fixed_fingers_slide(tmp_path):
    folder = outside_data("robots/panda")
    text = f"""
        urdf: {folder}/panda.urdf
        srdf: {folder}/panda.srdf
        tool: panda_grasptarget
        gripper: {{fingers: [panda_leftfinger, panda_rightfinger], max_gap: 0.08}}
        home: ready
    """
    robot = load_robot(written(tmp_path / "panda.yaml", text))
    assert robot.hand.gaps[[0, -1]] == pytest.approx([0, 0.08], abs=1e-6)
    assert robot.upper[3] == -0.0698
    poses = robot.link_poses(robot.home, 0.05)
    apart = poses["panda_leftfinger"][:3, 3] - poses["panda_rightfinger"][:3, 3]
    assert np.linalg.norm(apart) == pytest.approx(0.05, abs=5e-4)
    assert "<box" in robot_urdf(robot)
    assert "<mesh" not in robot_urdf(robot)


def test_the_example_for_xarm_ros2_reads_the_vendors_description(tmp_path):
    for path in outside_data("robots/xarm7").iterdir():
        (tmp_path / path.name).symlink_to(path)
    robot = load_robot(shutil.copy(ROOT / "config/robots/xarm_ros2.yaml", tmp_path))
    assert robot.base == "link_base"
    assert robot.hand.gaps == pytest.approx(load_robot("xarm7").hand.gaps, abs=1e-5)
    # The vendor's figure for 550 pulses of 850.
    assert robot.controllers.gap_at(robot.hand, 0.3) == pytest.approx(0.061, abs=5e-4)


def test_the_example_for_a_ur_bolts_on_a_gripper(tmp_path):
    bare_ur(tmp_path)
    robot = load_robot(shutil.copy(ROOT / "config/robots/ur.yaml", tmp_path))
    poses = robot.link_poses(robot.home, 0)
    assert np.linalg.inv(poses["tool0"]) @ poses[robot.tool] == pytest.approx(origin_of((0, 0, 0.165)))
    assert (robot.hand.max_gap, robot.hand.finger_width) == pytest.approx((0.085, 0.022))


def test_the_example_for_a_franka_fits_its_names(tmp_path):
    panda = load_robot("panda")
    written(tmp_path / "fr3.urdf", robot_urdf(panda).replace("panda", "fr3"))
    ready = "".join(
        f'<joint name="fr3_joint{at + 1}" value="{value}"/>' for at, value in enumerate(panda.home)
    )
    written(tmp_path / "fr3.srdf", f'<robot><group_state name="ready">{ready}</group_state></robot>')
    robot = load_robot(shutil.copy(ROOT / "config/robots/franka_fr3.yaml", tmp_path))
    assert robot.home == pytest.approx(panda.home)
    assert robot.controllers.command_for(robot.hand, 0.05) == pytest.approx(0.025, abs=3e-4)


def test_a_robot_file_sets_limits_and_the_drivers_own_numbers(tmp_path):
    bare_ur(tmp_path)
    lines = [
        "\N{BYTE ORDER MARK}urdf: ur5e.urdf",
        PLAIN_GRIPPER,
        "tool: {link: tool0, xyz: [0, 0, 0.13], rpy: [0, 0, 3.14159]}",
        "limits: {position: {elbow_joint: [0, 2.5]}, velocity: 0.5, acceleration: [1, 1, 1, 2, 2, 2]}",
        "controllers: {gripper_joint: knuckle, open: 0.1, shut: 0.8}",
    ]
    robot = load_robot(written(tmp_path / "Robot.YAML", "\r\n".join(lines)))
    assert (robot.lower[2], robot.upper[2]) == (0, 2.5)
    assert list(robot.max_velocity) == [0.5] * 6
    assert list(robot.max_acceleration) == [1, 1, 1, 2, 2, 2]
    assert robot.hand.tip_reach(0) == pytest.approx(0.02)
    assert robot.controllers.gripper_joint == "knuckle"
    assert robot.controllers.command_for(robot.hand, 0.035) == pytest.approx(0.45, abs=1e-4)
    assert robot.controllers.gap_at(robot.hand, 0.1) == pytest.approx(0.07)


def test_a_link_can_be_moved_on_its_parent(tmp_path):
    text = "extends: panda\norigins: {panda_hand_tcp: [0, 0, 0.0934]}"
    original, robot = load_robot("panda"), load_robot(written(tmp_path / "short.yaml", text))
    tools = [each.tool_pose(original.home)[:3, 3] for each in (original, robot)]
    assert np.linalg.norm(tools[0] - tools[1]) == pytest.approx(0.01, abs=1e-4)


def test_what_is_added_to_a_bundled_robot_is_checked_against_its_links(tmp_path):
    text = """
        extends: XArm7
        shapes: [{link: link7, xyz: [0.08, 0, 0], size: [0.03, 0.09, 0.03]}]
        controllers: {arm_action: /left/follow_joint_trajectory}
    """
    original, robot = load_robot("xarm7"), load_robot(written(tmp_path / "camera.yaml", text))
    assert len(robot.solids(robot.home, 0)) == len(original.solids(robot.home, 0)) + 1
    assert {"link4", "link7"} in original.never_colliding - robot.never_colliding
    assert robot.controllers.arm_action == "/left/follow_joint_trajectory"
    assert robot.controllers.gripper_action == original.controllers.gripper_action


def test_fingers_with_a_joint_each_move_together(tmp_path):
    text = robot_urdf(load_robot("panda")).replace("<mimic", "<ignored")
    robot = load_robot(written(tmp_path / "panda.urdf", text))
    assert robot.hand.max_gap == pytest.approx(0.08, abs=5e-4)


def test_a_linkage_with_loose_joints_needs_their_multipliers(tmp_path):
    written(tmp_path / "arm.urdf", robot_urdf(load_robot("xarm7")).replace("<mimic", "<ignored"))
    start = "urdf: arm.urdf\ngripper:\n  fingers: [left_finger, right_finger]\n  joint: drive_joint\n"
    with pytest.raises(InputError, match=r"'left_finger_joint' moves a finger.*gripper\.mimic"):
        load_robot(written(tmp_path / "loose.yaml", start))
    mimic = "  mimic: {left_finger_joint: 1, right_outer_knuckle_joint: 1, right_finger_joint: 1}"
    robot = load_robot(written(tmp_path / "tied.yaml", start + mimic))
    assert robot.hand.gaps == pytest.approx(load_robot("xarm7").hand.gaps)


def test_a_robot_is_read_again_only_when_its_file_changes(tmp_path):
    path = written(tmp_path / "mine.yaml", "extends: xarm7")
    assert load_robot(path) is load_robot(str(path))
    written(path, "extends: panda")
    os.utime(path, (1, 1))
    assert load_robot(path).name == "panda"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "exactly one of 'urdf', 'mjcf' and 'extends'"),
        ("version: 2\nurdf: ur5e.urdf", "version must be '1'"),
        ("urdf: nowhere.urdf", "Cannot read .*nowhere.urdf"),
        ("urdf: ur5e.urdf\nsrdf: ur5e.urdf", "is not an SRDF"),
        ("mjcf: ur5e.urdf", "is not MJCF"),
        ("urdf: ur5e.urdf", "give a bare arm a plain_gripper"),
        ("extends: ur10", "extends must be one of panda"),
        ("extends: xarm7\ntol: link_tcp", r":2: .*Did you mean 'tool'"),
        ("extends: xarm7\ntool: link_tpc", "Did you mean 'link_tcp'"),
        ("extends: xarm7\ntool: link_eef", r"between the fingertips.*0\.175"),
        ("extends: xarm7\ntool: link5", "must be fixed to 'xarm_gripper_base_link'"),
        ("extends: xarm7\ntool: {link: link_tcp, rpy: [0, 0, 1.57]}", "do not open along the tool's y axis"),
        ("extends: xarm7\ntool: {link: link_tcp, rpy: [3.14, 0, 0]}", "with z the way they point"),
        ("extends: xarm7\nbase: left_finger", "base must be a link that carries the tool"),
        ("extends: xarm7\ngripper: {fingers: [link6, link7]}", "side by side"),
        ("extends: xarm7\ngripper: {joint: joint7}", "does not follow 'joint7'"),
        ("extends: xarm7\ngripper: {open: 0.85, shut: 0}", r"check gripper\.open"),
        ("extends: xarm7\ngripper: {shut: 49}", "from 0 to 0.85"),
        ("extends: xarm7\ngripper: {max_gap: 0.001}", "max_gap must be over 0.0016"),
        ("extends: xarm7\nhome: [0, 0]", "a value for each of joint1"),
        ("extends: xarm7\nhome: [0, -25, 0, 54, 0, 80, 0]", "'joint2' at -25.*radians"),
        ("extends: xarm7\nhome: [0, nan, 0, 1, 0, 1, 0]", "'joint2' at nan"),
        ("extends: xarm7\nhome: ready", "no posture named 'ready'"),
        ("extends: xarm7\nlimits: {velocity: [1, 2]}", "one for each of the 7 joints"),
        ("extends: xarm7\nlimits: {acceleration: 0}", "must be over 0"),
        ("extends: xarm7\nlimits: {position: {joint2: [1, -1]}}", "'joint2' has no range"),
        ("extends: xarm7\nlimits: {position: {drive_joint: [0, 0.4]}}", "from 0 to 0.4"),
        ("extends: xarm7\nnever_colliding: {link1: [lnk3]}", "Did you mean 'link3'"),
        ("extends: xarm7\norigins: {lnk3: [0, 0, 0]}", "Did you mean 'link3'"),
        ("extends: xarm7\ncontrollers: {open: 1}", "both open and shut"),
        ("extends: xarm7\nshapes: [{link: link7, shape: sphere, size: [0.1, 0.2, 0.1]}]", "diameter"),
        (f"extends: xarm7\n{PLAIN_GRIPPER}", "either 'gripper'"),
        (f"urdf: ur5e.urdf\n{PLAIN_GRIPPER}\nhome: [0, -1, 3.1, 0, 0, 0]", "at home, '.*' touches"),
    ],
)
def test_a_faulty_robot_file_is_explained(tmp_path, text, message):
    bare_ur(tmp_path)
    with pytest.raises(InputError, match=message):
        load_robot(written(tmp_path / "robot.yaml", text))


def test_an_unknown_robot_is_reported_beside_the_bundled_ones():
    with pytest.raises(InputError, match=r"no robot 'xarm6'.*panda, ur5e, xarm7, xarm7_g2"):
        load_robot("xarm6")
