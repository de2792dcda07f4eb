"""Where the camera is: TF, calibration files, and the pose of a recorded look."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from clamp_core.transforms import matrix, quaternion_of
from tests.perception_bridge.blocks import (
    CAMERA,
    DRIVER_TF,
    LINK_POSE,
    LINK_TO_OPTICAL,
    MOUNT_TF,
    OPTICAL,
    POSE,
    assert_blocks_found,
    camera_rows,
    static,
    write_folder,
)
from tests.perception_bridge.messages import tf, write_bag

X, Y, Z = POSE[:3, 3].tolist()
QX, QY, QZ, QW = quaternion_of(POSE)
ROLL, PITCH, YAW = Rotation.from_matrix(POSE[:3, :3]).as_euler("xyz").tolist()
SHIFT = matrix((0.02, 0.015, 0), (0, 0, 0, 1))
FLANGE = matrix((0.5, 0, 0.4), (1, 0, 0, 0))
FLAGS = f"--frame-id link_base --child-frame-id {OPTICAL} --x {X} --y {Y} --z {Z}"
QUATERNION_FLAGS = f"{FLAGS} --qx {QX} --qy {QY} --qz {QZ} --qw {QW}"


def numbers(pose):
    return " ".join(map(str, [*pose[:3, 3].tolist(), *quaternion_of(pose)]))


def own_file(parent="link_base", child=OPTICAL, pose=POSE, rotation=None):
    values = f"translation: {pose[:3, 3].tolist()}\nrotation: {rotation or quaternion_of(pose)}"
    return f"parent_frame: {parent}\nchild_frame: {child}\n{values}"


def easy_handeye(pose, on_hand, nested=True):
    frames = {"robot_base_frame": "link_base", "robot_effector_frame": "link_eef"}
    frames |= {"eye_on_hand": on_hand, "tracking_base_frame": f"/{OPTICAL}"}
    values = dict(zip(["x", "y", "z", "qx", "qy", "qz", "qw"], numbers(pose).split(), strict=True))
    return json.dumps({**({"parameters": frames} if nested else frames), "transformation": values})


def easy_handeye2(pose, kind):
    x, y, z, qx, qy, qz, qw = numbers(pose).split()
    return f"""parameters:
  calibration_type: {kind}
  robot_base_frame: link_base
  robot_effector_frame: link_eef
  tracking_base_frame: {OPTICAL}
  move_group_namespace: /
transform:
  translation: {{x: {x}, y: {y}, z: {z}}}
  rotation: {{w: {qw}, x: {qx}, y: {qy}, z: {qz}}}
"""


def python_launch(*publishers, before=""):
    nodes = [f"Node(executable='static_transform_publisher', arguments={words})" for words in publishers]
    return f"{before}\ndef generate_launch_description():\n    return LaunchDescription([{', '.join(nodes)}])"


def xml_launch(attributes):
    return f"<!-- a bench -->\n<launch>\n<node {attributes}/>\n</launch>"


IN_HAND = np.linalg.inv(FLANGE) @ POSE
FILES = {
    "link.yaml": own_file(child="camera_link", pose=LINK_POSE),
    "easy.yaml": easy_handeye(POSE, on_hand=False),
    "easy-hand.yaml": easy_handeye(IN_HAND, on_hand=True),
    "easy-early.yaml": easy_handeye(POSE, on_hand=False, nested=False),
    "base.calib": easy_handeye2(POSE, "eye_on_base"),
    "hand.calib": easy_handeye2(IN_HAND, "eye_in_hand"),
    "flags.launch.py": python_launch(QUATERNION_FLAGS.split(), before="raise SystemExit('never run')"),
    "angles.launch.py": python_launch(f"{FLAGS} --roll {ROLL} --pitch {PITCH} --yaw {YAW}".split()),
    "named.launch.py": python_launch("MOUNT", before=f"MOUNT = {QUATERNION_FLAGS.split()}"),
    "chain.launch.py": python_launch(
        ["0", "0", "1", "0", "0", "0", "world", "link_base"],
        ["0", "0", "1", "0", "0", "0", "world", "shelf"],
        f"{numbers(LINK_TO_OPTICAL)} camera_link {OPTICAL}".split(),
        f"{numbers(LINK_POSE)} link_base camera_link".split(),
    ),
    "ros2.launch.xml": xml_launch(f'exec="static_transform_publisher" args="\n{QUATERNION_FLAGS}\n"'),
    "ros1.launch": xml_launch(
        f'type="static_transform_publisher" args="{numbers(POSE)} link_base {OPTICAL}"'
    ),
    "period.launch": xml_launch(
        f'type="static_transform_publisher" args="{X} {Y} {Z} {YAW} {PITCH} {ROLL} /link_base /{OPTICAL} 100"'
    ),
    "pose.launch.yaml": f"launch:\n- node: {{exec: static_transform_publisher, args: {QUATERNION_FLAGS}}}",
    "pose.sh": f"ros2 run tf2_ros static_transform_publisher \\\n  {QUATERNION_FLAGS}  # the bench\n",
    "inverse.txt": f"static_transform_publisher {numbers(np.linalg.inv(LINK_POSE))} camera_link link_base",
}


@pytest.fixture
def perceive(clamp, tmp_path):
    def run(transforms, *words, calibration=None):
        if calibration:
            name, text = calibration
            (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
            words += ("--calibration", tmp_path / name)
        return clamp("perceive", write_bag(tmp_path / "bag", [*camera_rows(), *transforms]), *words)

    return run


@pytest.mark.parametrize("name", FILES)
def test_other_tools_calibrations_give_the_same_positions(perceive, name):
    _, result = perceive(
        [DRIVER_TF, static("link_base", "link_eef", FLANGE)], calibration=(name, FILES[name])
    )
    assert_blocks_found(result)
    assert result["frame"] == "link_base"


TILTED = POSE @ matrix((0, 0, 0), (np.sin(0.07), 0, 0, np.cos(0.07)))
BAD_FILES = {
    "wxyz.yaml": (own_file(rotation=[QW, QX, QY, QZ]), "not level under the camera's pose from"),
    "tilted.yaml": (own_file(pose=TILTED), "tilted by 8 degrees"),
    "high.yaml": (own_file(pose=matrix((0, 0, 0.7), (0, 0, 0, 1)) @ POSE), "outside the workspace"),
    "link.yaml": (FILES["link.yaml"], "gives the pose of 'camera_link'"),
    "hand.calib": (FILES["hand.calib"], "on the wrist needs the arm's /tf"),
    "computed.launch.py": (python_launch("['--x', LaunchConfiguration('x')]"), "never run"),
    "changed.launch.py": (python_launch("A", before=f"A = {FLAGS.split()}\nA.extend(B)"), "never run"),
    "if.launch": (FILES["ros1.launch"].replace("<node", '<node if="$(arg x)"'), "never run"),
    "arg.launch": (FILES["ros1.launch"].replace("link_base", "$(arg base)"), "never run"),
    "two.launch.py": (
        python_launch(FLAGS.split(), ["0", "0", "1", "0", "0", "0", "link_base", "camera2"]),
        "only the camera's",
    ),
    "none.launch.py": (python_launch(), "starts no static_transform_publisher"),
    "both.sh": (f"static_transform_publisher {QUATERNION_FLAGS} --yaw 1", "not both"),
    "mm.sh": (f"static_transform_publisher 900 50 600 0 0 0 link_base {OPTICAL}", "in metres"),
    "broken.launch.py": ("def (", "not valid Python"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_calibration_that_cannot_be_right_is_blamed(perceive, name):
    text, cause = BAD_FILES[name]
    code, result = perceive([], calibration=(name, text))
    assert code in (1, 2)
    assert name in result["message"]
    assert cause in result["message"]


def test_positions_are_in_a_calibrations_own_base_if_tf_has_no_other(perceive):
    _, result = perceive([], calibration=("camera.yaml", own_file(parent="base_link")))
    assert_blocks_found(result)
    assert result["frame"] == "base_link"


def test_a_mistyped_base_frame_is_an_error(perceive):
    code, result = perceive([DRIVER_TF, MOUNT_TF], "--base-frame", "link_bsae")
    assert code == 2
    assert "Did you mean 'link_base'?" in result["message"]


def test_without_a_pose_the_output_says_that_it_is_in_the_tables_frame(perceive):
    code, result = perceive([DRIVER_TF, static("base_link", "camera_link", LINK_POSE)])
    assert (code, result["frame"]) == (0, "table")
    assert "For positions in 'base_link'" in result["warnings"][0]


@pytest.mark.parametrize("nominal", [[], [static("link_base", "camera_link", SHIFT @ LINK_POSE)]])
@pytest.mark.parametrize("calibrated_at", [-0.5, 0.5])
def test_a_calibrated_transform_wins_over_the_drivers_in_either_order(perceive, nominal, calibrated_at):
    _, result = perceive([static("link_base", OPTICAL, POSE, calibrated_at), DRIVER_TF, *nominal])
    assert_blocks_found(result)
    assert f"'{OPTICAL}' has two parents, 'camera_link' and 'link_base'" in result["warnings"][0]


def test_two_equally_direct_mounts_are_refused(perceive):
    mounts = [static("link_base", name, np.eye(4)) for name in ("pole", "stand")]
    rivals = [static("pole", "camera_link", LINK_POSE), static("stand", "camera_link", SHIFT @ LINK_POSE)]
    code, result = perceive([DRIVER_TF, *mounts, *rivals])
    assert code == 2
    assert "two parents, 'pole' and 'stand'. They differ by 25 mm" in result["message"]


def test_one_link_published_twice_is_reported(perceive):
    _, result = perceive([DRIVER_TF, static("link_base", "camera_link", SHIFT @ LINK_POSE, -1), MOUNT_TF])
    assert_blocks_found(result)
    assert "two poses" in result["warnings"][0]


def test_frames_off_the_cameras_way_may_have_any_parents(perceive):
    marker = [static(OPTICAL, "marker", SHIFT), static("link_base", "marker", FLANGE)]
    simulator = (1.0, "/world/poses", tf("link_base", "camera_link", (0, 0, 0), seconds=1.0))
    _, result = perceive([DRIVER_TF, MOUNT_TF, *marker, simulator])
    assert_blocks_found(result)
    assert result["warnings"] == []


def test_a_calibration_file_settles_two_parents(perceive):
    rivals = [DRIVER_TF, MOUNT_TF, static("link_base", OPTICAL, SHIFT @ POSE, 0.5)]
    assert_blocks_found(perceive(rivals, calibration=("link.yaml", FILES["link.yaml"]))[1])


def test_a_folder_takes_a_calibration_and_no_unknown_base(clamp, tmp_path):
    folder = write_folder(tmp_path / "frame")
    assert_blocks_found(clamp("perceive", folder, calibration=own_file())[1])
    code, result = clamp("perceive", folder, "--base-frame", "link_base")
    assert (code, "has no pose in 'link_base'" in result["message"]) == (2, True)


def test_a_recorded_look_is_read_with_its_pose_and_its_runs_workspace(clamp, tmp_path):
    look = write_folder(tmp_path / "run" / "frames" / "0001", f"{CAMERA}pose_in_base: {POSE.tolist()}")
    _, result = clamp("perceive", look)
    assert_blocks_found(result)
    assert result["frame"] == "link_base"
    cell = {"workspace": {"low": [0.2, 0.1, -0.05], "high": [0.7, 0.4, 0.4]}}
    run = {"version": 1, "started": "", "instruction": "", "goal": "", "rules": "", "config": {"cell": cell}}
    (tmp_path / "run" / "run.json").write_text(json.dumps(run))
    assert len(clamp("perceive", look)[1]["entities"]) == 1


@pytest.mark.parametrize(("pose", "word"), [("null", "table"), (str(POSE.T.tolist()), "rigid 4x4")])
def test_a_recorded_pose_may_be_absent_but_not_wrong(clamp, tmp_path, pose, word):
    _, result = clamp("perceive", write_folder(tmp_path / "look", f"{CAMERA}pose_in_base: {pose}"))
    assert word in result.get("frame", result["message"])


def test_plan_refuses_a_wrong_pose_too(clamp, tmp_path):
    words = ("--frame", write_folder(tmp_path / "frame"), "--goal", "(hand-empty)", "--model", "none")
    _, result = clamp("plan", *words, "--reader", "none", calibration=BAD_FILES["wxyz.yaml"][0])
    assert (result["status"], "not level" in result["message"]) == ("refused", True)
