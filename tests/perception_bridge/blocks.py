"""Blocks on a table, as any camera would see them, in a frame folder or in a bag."""

import numpy as np
from PIL import Image

from clamp_core.transforms import matrix, quaternion_of
from tests.perception_bridge.messages import header, image, info, tf

SHAPE, FOCAL = (180, 240), 200.0
CX, CY = (SHAPE[1] - 1) / 2, (SHAPE[0] - 1) / 2
K = [FOCAL, 0, CX, 0, FOCAL, CY, 0, 0, 1]
CAMERA = f"image_width: {SHAPE[1]}\nimage_height: {SHAPE[0]}\ncamera_matrix: {{data: {K}}}\n"
OPTICAL = "camera_color_optical_frame"
COLOR_TOPIC, DEPTH_TOPIC = "/camera/color/image_raw", "/camera/aligned_depth_to_color/image_raw"
BLOCKS = [(0.45, 0.25), (0.45, 0.0), (0.35, -0.2)]
SIDE = 0.07


def looking_from(position, at=(0.45, 0, 0)):
    forward = np.subtract(at, position) / np.linalg.norm(np.subtract(at, position))
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, position])
    return pose


POSE = looking_from((0.9, 0.05, 0.6))
LINK_TO_OPTICAL = matrix((0, 0.015, 0), (-0.5, 0.5, -0.5, 0.5))
LINK_POSE = POSE @ np.linalg.inv(LINK_TO_OPTICAL)


def pinhole_rays():
    rows, columns = np.indices(SHAPE)
    return np.stack([(columns - CX) / FOCAL, (rows - CY) / FOCAL], axis=-1)


def render(pose=POSE, rays=None):
    """Colour, and depth in metres. `rays` holds x/z and y/z for each pixel."""
    rays = pinhole_rays() if rays is None else rays
    directions = np.dstack([rays, np.ones(SHAPE)]) @ pose[:3, :3].T
    origin = pose[:3, 3]
    depth = -origin[2] / directions[..., 2]
    color = np.full((*SHAPE, 3), 128, np.uint8)
    for x, y in BLOCKS:
        corners = np.array([[x - SIDE / 2, y - SIDE / 2, 0], [x + SIDE / 2, y + SIDE / 2, SIDE]])
        crossings = (corners - origin) / directions[..., None, :]
        enters, leaves = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
        hit = enters < leaves
        depth[hit], color[hit] = enters[hit], (200, 0, 0)
    return color, depth


def in_units(metres, unit=0.001):
    return np.round(metres / unit).clip(0, 65535).astype(np.uint16)


def write_folder(folder, camera=CAMERA, view=None, unit=0.001, name="camera.yaml"):
    color, depth = view or render()
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray(color).save(folder / "color.png")
    Image.fromarray(in_units(depth, unit)).save(folder / "depth.png")
    (folder / name).write_text(camera)
    return folder


def camera_rows(view=None, unit=0.001, at=1.0):
    """For `write_bag`: colour, its info, and aligned depth."""
    color, depth = view or render()
    stamped = header(OPTICAL, at)
    return [
        (at, COLOR_TOPIC, image(color, "rgb8", stamped)),
        (at, "/camera/color/camera_info", info(stamped, SHAPE, FOCAL)),
        (at, DEPTH_TOPIC, image(in_units(depth, unit), "16UC1", stamped)),
    ]


def static(parent, child, pose, at=0.0):
    return at, "/tf_static", tf(parent, child, pose[:3, 3], quaternion_of(pose))


DRIVER_TF = static("camera_link", OPTICAL, LINK_TO_OPTICAL)
MOUNT_TF = static("link_base", "camera_link", LINK_POSE)


def assert_blocks_found(result):
    """`result` is the JSON of `clamp perceive`."""
    assert result["status"] == "ok", result["message"]
    found = sorted((entity["position"][:2] for entity in result["entities"]), key=lambda place: -place[1])
    np.testing.assert_allclose(found, BLOCKS, atol=0.008)
