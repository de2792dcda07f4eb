from typing import get_args

import numpy as np
import pytest

from clamp_core.robot.files import load_robot
from clamp_core.robot.urdf_writer import robot_urdf
from clamp_core.scene import Relation
from clamp_sim.build import cell_for
from clamp_sim.objects import PAINTS
from clamp_sim.scenes.reading import read_scene
from clamp_sim.scenes.schema import ColorName, ThingKind
from clamp_sim.truth import own_bounds, true_center, true_relations
from perception_bridge.colors import color_name, typical_color
from tests.support import ROOT, outside_data

START = "things:\n  bowl: {kind: bowl, at: [0.45, 0.2]}\n"
AT = "at: [0.45, -0.2]"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"a: {{kind: aple, {AT}}}", "Did you mean 'apple'?"),
        (f"a: {{shape: cilinder, size: [0.1, 0.1, 0.1], {AT}}}", "Did you mean 'cylinder'?"),
        (f"a: {{kind: block, color: yelow, {AT}}}", "Did you mean 'yellow'?"),
        (f"a: {{kind: block, colour: red, {AT}}}", "Did you mean 'color'?"),
        ("A: {kind: block, inside: bwol}", "nothing is named 'bwol'. Did you mean 'bowl'?"),
        ("a: {kind: block, atop: table}", "give 'at: [x, y]'"),
        ("a: {kind: block, atop: a}", "a -> a"),
        ("a: {kind: block}", "'at', 'atop' or 'inside'"),
        (f"a: {{kind: block, inside: bowl, {AT}}}", "Keep only one"),
        (f"a: {{kind: block, size: [0.1, 0.1, 0.1], {AT}}}", "only a shape takes 'size'"),
        (f"a: {{shape: box, {AT}}}", "needs 'size'"),
        (f"a: {{shape: box, size: [40, 40, 40], {AT}}}", "in metres"),
        (f"a: {{shape: cylinder, size: [0.1, 0.2, 0.3], {AT}}}", "must be equal"),
        (f"a: {{shape: rack, size: [0.1, 0.2, 0.03], holes: [4, 2], hole_width: 0.03, {AT}}}", "do not fit"),
        (f"a: {{kind: block, yaw: 90, {AT}}}", "90 degrees are 1.571"),
        ("a: {kind: block, at: [1.2, 0]}", "off the table"),
        ("a: {kind: block, at: [0.03, 0]}", "overlaps the robot"),
        ("a: {kind: block, at: [0.45, 0.2]}", "overlaps bowl"),
        ("a: {kind: block, inside: bowl, fixed: true}", "cannot rest on bowl"),
        ("a: {kind: block, atop: bowl}", "ends up in bowl"),
        ("a: {shape: box, size: [0.2, 0.2, 0.02], inside: bowl}", "no room for it inside bowl"),
        (f"link1: {{kind: block, {AT}}}", "a part of the robot"),
        (f"Table: {{kind: block, {AT}}}", "Choose another"),
        (f"'a\"/><body': {{kind: block, {AT}}}", "a name is a letter"),
    ],
)
def test_a_mistake_is_named_with_its_line(refusal, line, cause):
    message = refusal(f"{START}  {line}\n")
    assert message.startswith("scene.yaml:3: ")
    assert cause in message


def test_a_ring_of_things_on_one_another_is_refused(refusal):
    message = refusal("things:\n  a: {kind: block, atop: b}\n  b: {kind: bowl, inside: a}\n")
    assert "a -> b -> a" in message


def test_too_many_things_are_refused(refusal):
    things = "".join(f"  b{n}: {{kind: block, {AT}}}\n" for n in range(41))
    assert "at most 40" in refusal(f"things:\n{things}")


def test_an_unknown_robot_is_refused(refusal):
    assert refusal(f"{START}robot: nowhere.urdf\n").startswith("scene.yaml:3: robot: There is no robot")


def test_a_scenes_robot_is_a_name_or_a_file_beside_it(read, tmp_path):
    assert read(f"{START}robot: XArm7_G2\n").robot.name == "xarm7_g2"
    (tmp_path / "mine.urdf").write_text(robot_urdf(load_robot("xarm7")).replace("link3", "upper_arm"))
    assert "upper_arm" in [link.name for link in read(f"{START}robot: mine.urdf\n").robot.links]


def test_the_scenes_robot_comes_after_a_chosen_one_and_before_the_cells(tmp_path):
    usual, other = load_robot("xarm7"), load_robot("xarm7_g2")
    path = tmp_path / "scene.yaml"
    path.write_text(START)
    assert read_scene(path, cell_robot=other).robot is other
    path.write_text(f"{START}robot: xarm7\n")
    assert read_scene(path, cell_robot=other).robot is usual
    assert read_scene(path, robot=other).robot is other


def test_a_wrist_cameras_place_is_in_the_tools_frame(read, refusal):
    assert read(f"{START}camera: {{on: Wrist, at: [0.08, 0, -0.1]}}\n").camera.target == (0.08, 0, 0.9)
    assert "tool's frame" in refusal(f"{START}camera: {{on: wrist, at: [1, 0, 0.6]}}\n")


@pytest.mark.parametrize("shape", ["box", "cylinder", "sphere", "bin"])
@pytest.mark.parametrize("fixed", [True, False])
def test_two_things_in_the_very_same_place_overlap(refusal, shape, fixed):
    thing = f"{{shape: {shape}, size: [0.05, 0.05, 0.05], fixed: {fixed}, {AT}}}"
    assert "overlaps a" in refusal(f"things:\n  a: {thing}\n  b: {thing}\n")


def test_things_may_touch(read):
    box = "shape: box, size: [0.04, 0.2, 0.04]"
    task = read(f"things:\n  a: {{{box}, at: [0.4, 0]}}\n  b: {{{box}, at: [0.44, 0]}}\n")
    assert [placed.x for placed in task.placements] == [0.4, 0.44]


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ("box", [0.1, 0.05, 0.02]),
        ("cylinder", [0.04, 0.04, 0.1]),
        ("cylinder", [0.1, 0.02, 0.02]),
        ("cylinder", [0.02, 0.1, 0.02]),
        ("sphere", [0.05, 0.05, 0.05]),
        ("bin", [0.1, 0.2, 0.05]),
        ("tube", [0.08, 0.08, 0.1]),
        ("shelf", [0.1, 0.2, 0.15]),
        ("rack, holes: [2, 3], hole_width: 0.02", [0.1, 0.2, 0.03]),
    ],
)
def test_a_shape_has_its_outer_size_and_stays_where_it_is_put(settled, shape, size):
    world = settled(f"things:\n  a: {{shape: {shape}, size: {size}, mass: 0.2, yaw: 0.5, {AT}}}\n")
    np.testing.assert_allclose(np.ptp(own_bounds(world.model, world.data, "a"), axis=0), size, atol=0.001)
    np.testing.assert_allclose(world.data.body("a").xpos, [0.45, -0.2, 0], atol=0.001)
    assert world.model.body("a").mass[0] == pytest.approx(0.2)
    assert true_relations(world) == {Relation("on", "a", "table")}


@pytest.mark.parametrize("kind", get_args(ThingKind))
def test_each_kind_takes_a_colour_and_the_label_of_its_name(read, kind):
    [placed] = read(f"things:\n  Odd_One_12: {{kind: {kind.upper()}, color: Purple, {AT}}}\n").placements
    assert (placed.name, placed.thing.label) == ("odd_one_12", "odd one")
    look = placed.thing.skins[0].look
    red, green, blue = look if isinstance(look, tuple) else np.median(look, axis=(0, 1))
    assert blue > red > green


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("blue_block_2: {", ("block", "blue")),
        ("grey-block: {color: gray, ", ("block", "gray")),
        ("orange_crate: {color: brown, ", ("orange crate", "brown")),
        ("orange: {", ("orange", "red")),
    ],
)
def test_a_colour_in_a_name_is_no_part_of_the_label(read, entry, expected):
    [placed] = read(f"things:\n  {entry}kind: block, {AT}}}\n").placements
    assert (placed.thing.label, placed.thing.color) == expected


@pytest.mark.parametrize("shape", ["box, size: [0.05, 0.05, 0.03]", "cylinder, size: [0.04, 0.04, 0.09]"])
def test_each_colour_looks_like_its_name(read, shape):
    places = [[x, y] for x in (0.36, 0.56) for y in (-0.25, -0.15, -0.05, 0.05, 0.15, 0.25)]
    things = "".join(f"  {color}_a: {{shape: {shape}, at: {places.pop()}}}\n" for color in PAINTS)
    cell = cell_for(read(f"things:\n{things}"), seed=0)
    image = cell.camera.read().color
    masks = cell.fast_detector.masks()
    cell.camera.view.close()
    assert [color_name(typical_color(image, masks[f"{color}_a"])) for color in PAINTS] == list(PAINTS)


def test_each_colour_has_a_paint():
    assert set(get_args(ColorName)) - {"grey"} == set(PAINTS)


def test_things_start_in_and_on_others_whatever_their_order(settled):
    vial = "{shape: cylinder, size: [0.02, 0.02, 0.08], inside: rack}"
    world = settled(f"""things:
  top: {{kind: block, atop: middle}}
  middle: {{kind: block, atop: plate}}
  lemon: {{kind: lemon, atop: plate}}
  plate: {{kind: plate, at: [0.35, -0.25]}}
  pen: {{shape: box, size: [0.13, 0.02, 0.02], inside: bin}}
  bin: {{shape: bin, size: [0.06, 0.2, 0.05], at: [0.6, -0.2], yaw: 0.4, fixed: true}}
  apple_1: {{kind: apple, inside: bowl}}
  apple_2: {{kind: apple, inside: bowl}}
  apple_3: {{kind: apple, inside: bowl}}
  bowl: {{kind: bowl, at: [0.35, 0.05]}}
  rack: {{shape: rack, size: [0.05, 0.1, 0.04], holes: [1, 2], hole_width: 0.03, at: [0.6, 0.1]}}
  vial_1: {vial}
  vial_2: {vial}
  shelf: {{shape: shelf, size: [0.2, 0.12, 0.15], at: [0.1, 0.45], fixed: true}}
  ball: {{shape: sphere, size: [0.04, 0.04, 0.04], inside: shelf}}
  lamp: {{shape: box, size: [0.04, 0.04, 0.04], atop: shelf, fixed: true}}
""")
    expected = """top on middle, middle on plate, lemon on plate, plate on table, pen in bin, bin on table,
        apple_1 in bowl, apple_2 in bowl, apple_3 in bowl, bowl on table, rack on table, vial_1 in rack,
        vial_2 in rack, shelf on table, ball in shelf, lamp on shelf"""
    assert set(map(str, true_relations(world))) == {text.strip() for text in expected.split(",")}
    assert true_center(world, "vial_2")[1] - true_center(world, "vial_1")[1] == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize(("at", "yaw"), [([0.6, 0.1], 0), ([0.1, 0.5], 0), ([0.6, 0], 3.0)])
def test_a_shelf_is_open_towards_the_robot(settled, at, yaw):
    world = settled(f"things:\n  a: {{shape: shelf, size: [0.2, 0.2, 0.2], at: {at}, yaw: {yaw}}}\n")
    # With one wall missing, its weight lies towards the opposite one.
    offset = np.subtract(true_center(world, "a")[:2], at)
    assert offset @ at / np.linalg.norm(offset) / np.linalg.norm(at) > 0.9


def middle_points(frame):
    rows, columns = np.mgrid[300:420, 560:720]
    fx, fy, cx, cy = list(vars(frame.intrinsics).values())[:4]
    depth = frame.depth[rows, columns]
    points = np.stack([(columns - cx) / fx * depth, (rows - cy) / fy * depth, depth, np.ones_like(depth)])
    return points.reshape(4, -1).T


@pytest.mark.parametrize(
    ("camera", "middle", "noise"),
    [
        ("at: [0.2, -0.6, 0.5], looks_at: [0.5, -0.2, 0], noise: 0", [0.5, -0.2, 0], 0),
        ("at: [0.5, -0.2, 1], looks_at: [0.5, -0.2, 0], noise: 0.004", [0.5, -0.2, 0], 0.004),
        ("noise: 0, calibration_error: [0.01, 0, 0.02]", [0.489, 0, 0.02], 0),
        ("noise: 0, calibration_error: 0.0173", [0.489, 0.01, 0.01], 0),
        ("noise: 0, calibration_error: {rotation: [0, 0, 0.1]}", [0.482, -0.052, 0], 0),
    ],
)
def test_the_camera_has_its_place_its_noise_and_its_calibration_error(read, camera, middle, noise):
    cell = cell_for(read(f"{START}camera: {{{camera}}}\n"), seed=0)
    frame = cell.camera.read()
    cell.camera.view.close()
    points = (middle_points(frame) @ cell.camera.pose.T)[:, :3]
    np.testing.assert_allclose(np.median(points, axis=0), middle, atol=0.002)
    assert points[:, 2].std() == pytest.approx(noise, abs=0.0007)


def test_zones_are_drawn(read):
    scene = f"{START}camera: {{noise: 0}}\n"
    tasks = [read(scene), read(f"{scene}zones:\n  left: {{x: [0.4, 0.6], y: [-0.3, -0.1]}}\n")]
    images = []
    for task in tasks:
        cell = cell_for(task, seed=0)
        images.append(cell.camera.read().color)
        cell.camera.view.close()
    assert 1000 < (images[0] != images[1]).any(axis=-1).sum() < 10_000


def test_a_file_from_windows_reads_like_any_other(tmp_path):
    example = ROOT / "examples" / "scenes" / "desk.yaml"
    (tmp_path / "desk.yaml").write_bytes(example.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    first, second = (read_scene(path) for path in (example, tmp_path / "desk.yaml"))
    assert [(p.name, p.x, p.y, p.z) for p in first.placements] == [
        (p.name, p.x, p.y, p.z) for p in second.placements
    ]
    assert first.goal_formula.text == second.goal_formula.text


def test_scenes_written_elsewhere_load():
    tasks = [read_scene(path) for path in outside_data("scenes").glob("*.yaml")]
    assert tasks and all(task.placements and task.instruction for task in tasks)
