"""Bags laid out as the RealSense driver's are by default: depth unaligned, and streams not in step."""

import numpy as np
import pytest

from clamp_core.errors import InputError
from perception_bridge.camera_pose.calibration import read_calibration
from perception_bridge.sources.bag.source import BagOptions, BagSource
from perception_bridge.sources.mounting import Mounting
from tests.perception_bridge.messages import header, image, info, make, tf, write_bag

COLOR, DEPTH = "camera_color_optical_frame", "camera_depth_optical_frame"
BASELINE = 0.03
MOUNTS = [
    (0, "/tf_static", tf("camera_link", COLOR, (BASELINE, 0, 0))),
    (0, "/tf_static", tf("camera_link", DEPTH, (0, 0, 0))),
]


def seen_from(x, shape, focal):
    """Millimetres to a square at 0.5 m before a wall at 1 m."""
    rows, columns = np.indices(shape)
    across, down = (columns - (shape[1] - 1) / 2) / focal * 0.5 + x, (rows - (shape[0] - 1) / 2) / focal * 0.5
    return np.where((np.abs(across) < 0.06) & (np.abs(down) < 0.06), 500, 1000).astype(np.uint16)


def streams(prefix="/camera/camera", lag=0.02):
    """Each colour image's brightness is its number."""
    rows = []
    for number in range(8):
        at = number / 2
        color, depth = header(COLOR, at), header(DEPTH, at + lag)
        rows += [
            (at, f"{prefix}/color/image_raw", image(np.full((90, 160, 3), number, np.uint8), "rgb8", color)),
            (at, f"{prefix}/color/camera_info", info(color, (90, 160), 150)),
            (at + 0.03, f"{prefix}/depth/image_rect_raw", image(seen_from(0, (72, 128), 80), "16UC1", depth)),
            (at + 0.03, f"{prefix}/depth/camera_info", info(depth, (72, 128), 80)),
            (at, f"{prefix}/infra1/image_rect_raw", image(np.zeros((72, 128), np.uint8), "mono8", depth)),
            (at, "/perception/overlay", image(np.zeros((90, 160, 3), np.uint8), "rgb8", color)),
        ]
    return rows


def read(path, at=None, **options):
    return BagSource(path, BagOptions(**options), at).read()


def assert_registered(frame):
    assert np.mean(np.isclose(frame.depth, seen_from(BASELINE, (90, 160), 150) / 1000)) > 0.96
    near = np.nonzero(frame.depth < 0.7)[1]
    assert near.mean() == pytest.approx(79.5 - 150 * BASELINE / 0.5, abs=0.7)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_unaligned_depth_is_registered_to_colour(tmp_path, storage):
    path = write_bag(tmp_path / "bag", streams() + MOUNTS, storage)
    assert_registered(read(path))
    assert read(path).camera_pose is None
    assert [read(path, at).color[0, 0, 0] for at in (0, 1.2, 3.52)] == [0, 3, 7]
    (path / "metadata.yaml").unlink()
    for bare in (path, next(path.iterdir())):
        assert_registered(read(bare))


def test_the_drivers_extrinsics_serve_where_tf_was_not_recorded(tmp_path):
    extrinsics = make(
        "realsense2_camera_msgs/Extrinsics",
        rotation=np.eye(3).ravel(),
        translation=np.array([-BASELINE, 0, 0]),
    )
    assert_registered(
        read(
            write_bag(
                tmp_path / "bag", [*streams(), (0, "/camera/camera/extrinsics/depth_to_color", extrinsics)]
            )
        )
    )


def test_a_moving_cameras_pose_is_taken_at_the_images_time(tmp_path):
    moving = [
        (t, "/tf", tf("link_base", "camera_link", (0, 0, t), seconds=t)) for t in np.arange(0.1, 4, 0.3)
    ]
    frame = read(write_bag(tmp_path / "bag", streams() + MOUNTS + moving), at=1.5)
    assert frame.camera_pose[:3, 3] == pytest.approx([BASELINE, 0, 1.5])


def test_a_calibration_file_continues_through_the_cameras_own_frames(tmp_path):
    text = "version: 1\nparent_frame: link_base\nchild_frame: camera_link\n"
    text += "translation: [1, 0, 0.5]\nrotation: [0, 0, 1, 0]"
    (tmp_path / "mount.yaml").write_text(text)
    mounting = Mounting(calibration=read_calibration(tmp_path / "mount.yaml"))
    frame = read(write_bag(tmp_path / "bag", streams() + MOUNTS), mounting=mounting)
    assert frame.camera_pose[:3, 3] == pytest.approx([1 - BASELINE, 0, 0.5])
    (tmp_path / "mount.yaml").write_text(text.replace("0.5", "500"))
    with pytest.raises(InputError, match="in metres"):
        read_calibration(tmp_path / "mount.yaml")


def test_two_cameras_need_a_choice(tmp_path):
    path = write_bag(tmp_path / "bag", streams("/left") + streams("/right") + MOUNTS)
    with pytest.raises(
        InputError, match=r"several colour streams: /left/color/image_raw, /right.*--color-topic"
    ):
        read(path)
    assert_registered(
        read(path, color_topic="left/color/image_raw", depth_topic="/left/depth/image_rect_raw")
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (streams(), {}, "Registering it needs"),
        (streams(lag=30) + MOUNTS, {}, "no image on /camera/camera/depth/image_rect_raw is stamped within"),
        ([row for row in streams() if "/depth/" not in row[1]], {}, "no depth images"),
        (
            [row for row in streams() if "color/camera_info" not in row[1] and "overlay" not in row[1]],
            {},
            "no camera info",
        ),
        (streams() + MOUNTS, {"at": 99}, "no frame at 99 s"),
        (
            streams() + MOUNTS,
            {"color_topic": "/camera/color/image_raw"},
            "Did you mean '/camera/camera/color/image_raw'",
        ),
    ],
)
def test_a_bag_that_cannot_give_a_frame_says_why(tmp_path, rows, options, message):
    with pytest.raises(InputError, match=message):
        read(write_bag(tmp_path / "bag", rows), **options)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize("kept", [0, 100, 20_000])
def test_a_truncated_bag_is_an_input_error(tmp_path, storage, kept):
    path = write_bag(tmp_path / "bag", streams() + MOUNTS, storage)
    [file] = (file for file in path.iterdir() if file.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match="Cannot read the bag"):
        read(path)
