import numpy as np
import pytest
from PIL import Image

from clamp_core.errors import InputError
from perception_bridge.sources.folder import FolderSource

CAMERA = "image_width: 8\nimage_height: 6\ncamera_matrix:\n  data: [9.0, 0, 4, 0, 9e0, 3, 0, 0, 1]\n"


def save_depth(folder, value=600, shape=(6, 8), dtype=np.uint16):
    depth = np.full(shape, value, dtype)
    depth[0, 0] = 0
    Image.fromarray(depth).save(folder / "depth.png")


@pytest.fixture
def folder(tmp_path):
    Image.new("RGBA", (8, 6), "red").save(tmp_path / "Color.PNG")
    save_depth(tmp_path)
    (tmp_path / "camera.yaml").write_bytes(CAMERA.replace("\n", "\r\n").encode("utf-8-sig"))
    return tmp_path


def test_a_frame_reads_in_metres_with_holes_as_nan(folder):
    frame = FolderSource(folder).read()
    assert frame.color.shape == (6, 8, 3)
    assert np.isnan(frame.depth[0, 0])
    assert frame.points()[3, 7] == pytest.approx([0.2, 0, 0.6])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "depth.png").unlink(), "has no depth.png"),
        (lambda f: (f / "depth.png").write_text("oops"), "Cannot read the image"),
        (lambda f: save_depth(f, 200, dtype=np.uint8), "not a 16-bit"),
        (lambda f: save_depth(f, shape=(3, 4)), "Align depth"),
        (lambda f: save_depth(f, 0), "holds no depth"),
        (lambda f: save_depth(f, 6000), "in millimetres"),
        (lambda f: Image.new("RGB", (8, 6)).save(f / "color.jpg"), "Keep one"),
        (lambda f: (f / "camera.yaml").write_text(CAMERA.replace("8", "16")), "is for 16x6"),
        (lambda f: (f / "camera.yaml").write_text(CAMERA.replace("9.0", "0")), "in pixels"),
        (lambda f: (f / "camera.yaml").write_text(""), "image_width, image_height and camera_matrix"),
    ],
)
def test_a_bad_frame_names_the_fault(folder, spoil, message):
    spoil(folder)
    with pytest.raises(InputError, match=message):
        FolderSource(folder)
