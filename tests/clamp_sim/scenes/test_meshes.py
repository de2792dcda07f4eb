import numpy as np
import pytest
import trimesh

from clamp_core.scene import Relation
from clamp_sim.scenes import mesh_files
from clamp_sim.truth import own_bounds, true_center, true_relations

SIZE = [0.06, 0.04, 0.03]
# Quads, with a comment that is not UTF-8 and a material file that is not there.
QUADS = b"""# w\xfcrfel\r
mtllib gone.mtl\r
v 0 0 0\r\nv .06 0 0\r\nv .06 .04 0\r\nv 0 .04 0\r\nv 0 0 .03\r\nv .06 0 .03\r\nv .06 .04 .03\r\nv 0 .04 .03\r
o lower\r\nusemtl a\r\nf 4 3 2 1\r\nf 1 2 6 5\r\nf 2 3 7 6\r
o upper\r\nusemtl b\r\nf 3 4 8 7\r\nf 4 1 5 8\r\nf 5 6 7 8\r
"""


def scene(file, more=""):
    return f"things:\n  part: {{mesh: {file}, at: [0.45, 0.1]{more}}}\n"


def exported(file_type, scale=1):
    box = trimesh.creation.box(np.multiply(SIZE, scale)).apply_translation([3, 2, 1])
    data = box.export(file_type=file_type)
    return data if isinstance(data, bytes) else data.encode()


@pytest.mark.parametrize(
    ("file", "data", "more"),
    [
        ("a.stl", exported("stl"), ""),
        ("a b.STL", b"solid" + exported("stl")[5:], ""),
        ("a.stl", b"\xef\xbb\xbf" + exported("stl_ascii").replace(b"\n", b"\r\n"), ""),
        ("a.obj", b"\xef\xbb\xbf" + exported("obj").partition(b"\n")[2], ""),
        ("a.obj", QUADS, ""),
        ("a.stl", exported("stl", 1000), ", scale: 0.001"),
    ],
    ids=["binary", "binary-says-solid", "ascii-windows", "obj-bom", "obj-quads", "millimetres"],
)
def test_a_mesh_stands_on_the_table_wherever_its_origin_is(settled, tmp_path, file, data, more):
    (tmp_path / file).write_bytes(data)
    world = settled(scene(file, more))
    size = np.ptp(own_bounds(world.model, world.data, "part"), axis=0)
    np.testing.assert_allclose(size, SIZE, atol=0.001)
    np.testing.assert_allclose(true_center(world, "part"), [0.45, 0.1, 0.015], atol=0.001)


def test_a_cup_keeps_its_hollow(settled, tmp_path):
    outline = [(0, 0), (0.05, 0), (0.06, 0.08), (0.056, 0.08), (0.047, 0.005), (0, 0.005)]
    trimesh.creation.revolve(outline).export(tmp_path / "cup.stl")
    world = settled(scene("cup.stl") + "  block: {kind: block, inside: part}\n")
    assert true_relations(world) == {Relation("on", "part", "table"), Relation("in", "block", "part")}
    assert true_center(world, "block")[2] == pytest.approx(0.005 + 0.0225, abs=0.006)
    [hollow] = world.things["part"].hollows
    assert hollow.is_round
    assert (*hollow.half_size, hollow.rim) == pytest.approx((0.055, 0.055, 0.08), abs=0.004)


@pytest.mark.parametrize(
    ("file", "data", "cause"),
    [
        ("a.stl", exported("stl", 1000), "measures 60 x 40 x 30 m, over the limit of 1 m"),
        ("a.stl", exported("stl", 1000), "'scale: 0.001'"),
        ("a.stl", exported("stl")[:-20], "no triangles"),
        ("a.stl", b"", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv .1 0 0\nv 0 .1 0\nf 1 2 9\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv .1 0 0\nv 0 .1 nan\nf 1 2 3\n", "not a number"),
        ("a.obj", b"v 0 0 0\nv .1 0 .1\nv 0 .1 .1\nf 1 2 3\n", "flat"),
        ("a.step", b"", "STL or OBJ"),
    ],
    ids=range(9),
)
def test_a_bad_mesh_is_refused(refusal, tmp_path, file, data, cause):
    (tmp_path / file).write_bytes(data)
    message = refusal(scene(file))
    assert message.startswith("scene.yaml:2: things.part.mesh: ")
    assert cause in message


def test_a_shell_with_no_thickness_holds_things(settled, tmp_path):
    trimesh.creation.revolve([(0, 0), (0.04, 0), (0.06, 0.05)]).export(tmp_path / "shell.obj")
    world = settled(scene("shell.obj") + "  lemon: {kind: lemon, inside: part}\n")
    assert Relation("in", "lemon", "part") in true_relations(world)


def test_a_missing_mesh_is_told_with_the_nearest(refusal, tmp_path):
    (tmp_path / "bracket.stl").write_bytes(exported("stl"))
    assert "Did you mean 'bracket.stl'?" in refusal(scene("braket.stl"))


def test_a_mesh_of_too_many_bytes_or_triangles_is_refused(refusal, tmp_path):
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(mesh_files.MAX_MESH_BYTES + 1)
    assert "over the limit of 30 MB" in refusal(scene("huge.stl"))
    count = mesh_files.MAX_TRIANGLES + 1
    (tmp_path / "fine.stl").write_bytes(bytes(80) + count.to_bytes(4, "little") + bytes(50 * count))
    assert f"has {count} triangles" in refusal(scene("fine.stl"))
