"""Camera files of other tools, and lens distortion on each way in."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from clamp_core.frame import Intrinsics
from perception_bridge.sources.bag.source import BagOptions, BagSource
from perception_bridge.sources.folder import FolderSource
from tests.perception_bridge import blocks
from tests.perception_bridge.blocks import CAMERA, CX, CY, FOCAL, POSE, SHAPE, K, render, write_folder
from tests.perception_bridge.messages import header, image, info, write_bag

HEIGHT, WIDTH = SHAPE
MATRIX = np.reshape(K, (3, 3))
BARREL = [-0.3, 0.1, 0.004, -0.003, 0.0]
LENSES = [
    ("plumb_bob", BARREL),
    ("plumb_bob", [0.25, -0.1, 0.0, 0.0, 0.0]),
    ("rational_polynomial", [0.5, -0.2, 0.0, 0.0, 0.05, 0.8, -0.1, 0.02]),
    ("equidistant", [0.05, -0.02, 0.0, 0.0]),
    ("equidistant", [0.0, 0.0, 0.0, 0.0]),
]


def through(model, coefficients):
    """Rendered along the ray that each pixel of such a lens sees."""
    pixels = np.dstack(np.indices(SHAPE)[::-1]).reshape(-1, 1, 2).astype(float)
    find_rays = cv2.fisheye.undistortPoints if model == "equidistant" else cv2.undistortPoints
    return render(rays=find_rays(pixels, MATRIX, np.array(coefficients)).reshape(*SHAPE, 2))


def assert_true_to_the_scene(frame, tolerance=0.004):
    k, (rows, columns) = frame.intrinsics, np.indices(SHAPE)
    color, depth = render(rays=np.dstack([(columns - k.cx) / k.fx, (rows - k.cy) / k.fy]))
    assert np.mean(np.abs(frame.depth - depth) < tolerance) > 0.99
    assert np.mean(np.abs(frame.color.astype(int) - color).max(axis=2) < 64) > 0.997


def ros_file(model, coefficients):
    return f"{CAMERA}distortion_model: {model}\ndistortion_coefficients: {{data: {coefficients}}}\n"


def opencv_file(suffix):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("cameraMatrix", MATRIX)
    storage.write("distCoeffs", np.array([BARREL]))
    return storage.releaseAndGetString()


ECHO = f'header:\n  frame_id: "c"\nheight: {HEIGHT}\nwidth: {WIDTH}\ndistortion_model: "plumb_bob"\n'
SDK = {"width": WIDTH, "height": HEIGHT, "fx": FOCAL, "fy": FOCAL, "ppx": CX, "ppy": CY, "coeffs": BARREL}
FILES = [
    ("ost.yaml", ros_file("plumb_bob", BARREL)),
    ("camera.yaml", f"{ECHO}d: {BARREL}\nk:\n" + "".join(f"- {value}\n" for value in K) + "---\n"),
    ("camera_info.yaml", f"{ECHO}D: {BARREL}\nK: {K}\n---\n" * 3),
    ("camera.yml", "%YAML:1.0\n" + opencv_file(".yaml").partition("\n")[2]),
    ("camera.yaml", opencv_file(".yaml")),
    ("camera.xml", opencv_file(".xml")),
    ("camera.json", opencv_file(".json")),
    ("camera.json", json.dumps(SDK | {"model": "distortion.inverse_brown_conrady"})),
    ("intrinsics.json", json.dumps({"depth": SDK | {"fx": 99}, "color": SDK | {"model": 4}}, indent="\t")),
]


@pytest.mark.parametrize(("name", "text"), FILES, ids=[name for name, _ in FILES])
def test_other_tools_camera_files_are_read_with_their_distortion(tmp_path, name, text):
    folder = write_folder(tmp_path, text, through("plumb_bob", BARREL), name=name)
    assert_true_to_the_scene(FolderSource(folder).read())


def test_open3d_lists_its_matrix_by_columns(tmp_path):
    contents = {"height": HEIGHT, "width": WIDTH, "intrinsic_matrix": MATRIX.T.ravel().tolist()}
    folder = write_folder(tmp_path, json.dumps(contents, indent="\t"), name="camera_intrinsic.json")
    assert FolderSource(folder).read().intrinsics == Intrinsics(FOCAL, FOCAL, CX, CY)


@pytest.mark.parametrize(("model", "coefficients"), LENSES)
def test_each_model_is_undistorted_in_folders_and_bags(clamp, tmp_path, model, coefficients):
    view = through(model, coefficients)
    folder = write_folder(
        tmp_path / "frame", f"{ros_file(model, coefficients)}pose_in_base: {POSE.tolist()}", view
    )
    color, (at, topic, described), depth = blocks.camera_rows(view)
    described = replace(described, distortion_model=model, d=np.array(coefficients))
    bag = write_bag(
        tmp_path / "bag", [color, (at, topic, described), depth, blocks.DRIVER_TF, blocks.MOUNT_TF]
    )
    for frame in (FolderSource(folder).read(), BagSource(bag, BagOptions()).read()):
        assert_true_to_the_scene(frame)
        # Depth is neither blended nor left blank.
        assert np.isin(blocks.in_units(frame.depth), blocks.in_units(view[1])).all()
    blocks.assert_blocks_found(clamp("perceive", bag)[1])


def test_depth_is_never_blended_across_an_edge(tmp_path):
    color, depth = render()
    step = np.where(color[..., 0] == 200, 0.5, np.ones_like(depth))
    frame = FolderSource(write_folder(tmp_path, ros_file("plumb_bob", BARREL), (color, step))).read()
    assert set(np.unique(frame.depth)) == {0.5, 1.0}
    assert frame.intrinsics.fx < FOCAL


@pytest.mark.parametrize("color_name", ["image_raw", "image_rect_color"])
@pytest.mark.parametrize("depth_name", ["image_raw", "image_rect"])
def test_a_rectified_stream_is_not_undistorted_again(tmp_path, color_name, depth_name):
    raw, rectified = through("plumb_bob", BARREL), render(rays=blocks.pinhole_rays() / 0.9)
    stamped = header(blocks.OPTICAL)
    projection = np.array([0.9 * FOCAL, 0, CX, 0, 0, 0.9 * FOCAL, CY, 0, 0, 0, 1, 0])
    color, depth = (raw if name == "image_raw" else rectified for name in (color_name, depth_name))
    rows = [
        (0, f"/rgb/{color_name}", image(color[0], "rgb8", stamped)),
        (0, "/rgb/camera_info", replace(info(stamped, SHAPE, FOCAL), d=np.array(BARREL), p=projection)),
        (0, f"/depth_registered/{depth_name}", image(blocks.in_units(depth[1]), "16UC1", stamped)),
    ]
    frame = BagSource(write_bag(tmp_path / "bag", rows), BagOptions()).read()
    seen = np.isfinite(frame.depth)
    k, (down, across) = frame.intrinsics, np.indices(SHAPE)
    _, truth = render(rays=np.dstack([(across - k.cx) / k.fx, (down - k.cy) / k.fy]))
    assert seen.mean() > 0.9
    assert np.mean(np.abs(frame.depth - truth)[seen] < 0.004) > 0.98


def test_unaligned_depth_is_undistorted_by_its_own_lens(tmp_path):
    stamped = header("depth_optical", 1.0)
    rows = [
        *blocks.camera_rows()[:2],
        (1.0, "/depth/image_raw", image(blocks.in_units(through("plumb_bob", BARREL)[1]), "16UC1", stamped)),
        (1.0, "/depth/camera_info", replace(info(stamped, SHAPE, FOCAL), d=np.array(BARREL))),
        blocks.static(blocks.OPTICAL, "depth_optical", np.eye(4)),
    ]
    assert_true_to_the_scene(BagSource(write_bag(tmp_path / "bag", rows), BagOptions()).read(), 0.007)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ros_file("double_sphere", [0.1, 0.5]), "cannot be corrected"),
        (ros_file("plumb_bob", [0.1, 0.2]), "has 2 distortion coefficients"),
        (ros_file("plumb_bob", [-30, 0, 0, 0, 0]), "fold the image over"),
        ("K: [600, 0, 200, 0, 600, 150, 0, 0, 1]", "gives no image size"),
        ("focal: 200", "image_width, image_height and camera_matrix"),
    ],
)
def test_an_unusable_camera_file_is_an_error(clamp, tmp_path, text, cause):
    code, result = clamp("perceive", write_folder(tmp_path / "frame", text))
    assert code == 2
    assert cause in result["message"]
