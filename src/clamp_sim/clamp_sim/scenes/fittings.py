"""Builds furniture that matches a taught fixture: a box or a canister with a lid, a drawer, a door or a flap.

Each is built in a frame at the middle of its body, whose x axis points out of the side that has the handle.
"""

import math

import numpy as np

from clamp_core.arrays import rotate_z
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_sim import furniture
from clamp_sim.furniture import DARK, LID, PALE, PLUG, STEEL, WOOD, Furniture, moved_fixture, painted_pieces
from clamp_sim.mjcf import Fitting
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.surfaces import Rgb, numbers
from clamp_sim.thing import TRAY_FLOOR, Geom, Hollow, Span, box_geom, disc_geom, stave_geoms, tray_geoms

_WALL = 0.004
_BOARD = 0.006
_CLEARANCE = 0.008
_SMALLEST_BODY = 0.04
_KNOB_RADIUS = 0.011
_KNOB_ABOVE_GRIP = 0.012
_LEAST_STAND_OFF = 0.005
_BAR_HALF_LENGTH = 0.032
_BAR_HALF_WIDTH = 0.005
_OVERTRAVEL = 0.006
_OVERSWING = 0.04
_FRAME_MASS = 1.0
_LID_MASS = 0.12
_PART_MASS = 0.4
_STAVES = 24
# Its own weight keeps a flap open or shut.
_FLAP_RESISTANCE = {"frictionloss": "0.02", "damping": "0.05"}


def fitting_for(name: str, fixture: Fixture) -> Fitting:
    """Raises `SceneValueError`, with the fixture's key, if no such furniture can be built."""
    if min(fixture.body.size) < _SMALLEST_BODY:
        raise SceneValueError(f"the simulator needs it to be at least {_SMALLEST_BODY} m each way.", "body")
    x, y, _ = fixture.body.center
    yaw = _front_of(fixture)
    own = moved_fixture(moved_fixture(fixture, -x, -y, 0), 0, 0, -yaw)
    build = _lidded if own.kind == "lid" else _flapped if own.lies_flat else _fronted
    return Fitting(name, build(own), x, y, yaw)


def hollow_of(fitting: Fitting) -> Hollow:
    """Its inside when it is shut, in its own frame."""
    own = fitting.furniture.fixture
    x, y, z = _spans(_inside_when_shut(own) if fitting.furniture.carries_contents else own.inside)
    half_size = ((x[1] - x[0]) / 2, (y[1] - y[0]) / 2)
    center = (sum(x) / 2, sum(y) / 2)
    return Hollow(half_size, _floor_height(own), z[1], center, own.inside.round, has_roof=True)


def _front_of(fixture: Fixture) -> float:
    """The direction of that side of the body from which the handle stands out furthest."""
    body = fixture.body
    x, y, _ = rotate_z(np.subtract(fixture.shut, body.center), -body.yaw)
    half_x, half_y, _ = np.array(body.size) / 2
    stand_offs = [x - half_x, y - half_y, -x - half_x, -y - half_y]
    quarter_turns = stand_offs.index(max(stand_offs))
    return math.remainder(body.yaw + quarter_turns * math.pi / 2, math.tau)


def _lidded(own: Fixture) -> Furniture:
    x, y, (_, top) = _spans(own.body)
    if own.shut[2] < top or own.body.depth_of(np.array(own.shut)) < 0:
        raise SceneValueError("a lid's handle must be above its body.", "shut")
    rim = top - LID
    floor = _floor_height(own)
    inset = _WALL + _BOARD
    if own.body.round:
        radius = min(x[1], y[1])
        middle = radius - _WALL / 2
        walls = [disc_geom(radius, 0, floor), *stave_geoms((middle, 0), (middle, rim), _STAVES, _WALL)]
        lid = [disc_geom(radius, rim, top), disc_geom(radius - inset, rim - PLUG, rim)]
    else:
        walls = tray_geoms(x, y, (0, rim), _WALL, floor)
        plug = box_geom(_grown(x, -inset), _grown(y, -inset), (rim - PLUG, rim))
        lid = [box_geom(x, y, (rim, top)), plug]
    knob_x, knob_y, grip = own.shut
    knob_axis = numbers([knob_x, knob_y, top, knob_x, knob_y, grip + _KNOB_ABOVE_GRIP])
    knob = {"type": "cylinder", "size": str(_KNOB_RADIUS), "fromto": knob_axis}
    frame = painted_pieces(_painted(walls, STEEL), _FRAME_MASS)
    part = painted_pieces([*_painted(lid, PALE), (knob, DARK)], _LID_MASS)
    return Furniture(frame, part, None, own, carries_contents=False)


def _fronted(own: Fixture) -> Furniture:
    """A drawer or a door. An inside that comes out of the body is a tray that the front carries."""
    x, y, (_, top) = _spans(own.body)
    front = x[1]
    if own.shut[0] < front + _LEAST_STAND_OFF:
        raise SceneValueError("the handle must stand out from a side of the body.", "shut")
    # A top, a back and two sides.
    boards = [
        box_geom(x, y, (top - _BOARD, top)),
        box_geom((x[0], x[0] + _BOARD), y, (0, top)),
        box_geom(x, (y[0], y[0] + _BOARD), (0, top)),
        box_geom(x, (y[1] - _BOARD, y[1]), (0, top)),
    ]
    moving = [box_geom((front - _BOARD, front), _grown(y, -_CLEARANCE), (_CLEARANCE, top - _CLEARANCE))]
    carries_contents = own.kind == "slide" or not own.has_roof
    if carries_contents:
        moving += _tray(own)
    else:
        boards.append(box_geom((x[0], front - 2 * _BOARD), y, (0, _floor_height(own))))
    frame = painted_pieces(_painted(boards, WOOD), _FRAME_MASS)
    part = painted_pieces(_painted(moving, PALE) + _painted(_handle(own, front), DARK), _PART_MASS)
    return Furniture(frame, part, _joint(own), own, carries_contents)


def _flapped(own: Fixture) -> Furniture:
    """A chest or an oven. Its handle is a tab on the free edge, which turns between the fingers."""
    x, y, (_, top) = _spans(own.body)
    floor = _floor_height(own)
    tip, middle, height = own.shut
    thickness = _grown((middle, middle), _BAR_HALF_WIDTH)
    if own.opens_on_top:
        boards = tray_geoms(x, y, (0, top - _BOARD), _WALL, floor)
        flap = box_geom(x, y, (top - _BOARD, top))
        tab = box_geom((x[1], tip + _BOARD), thickness, _grown((height, height), _BOARD))
    else:
        inner = (x[0], x[1] - _BOARD)
        bottom, back, _, *sides = tray_geoms(inner, y, (0, top), _BOARD, floor)
        boards = [bottom, back, *sides, box_geom(inner, y, (top - _BOARD, top))]
        flap = box_geom((x[1] - _BOARD, x[1]), y, (_CLEARANCE + _BOARD, top))
        tab = box_geom((min(tip, x[1]) - _BOARD, tip + _BOARD), thickness, (top - _BOARD, height + _BOARD))
    frame = painted_pieces(_painted(boards, WOOD), _FRAME_MASS)
    part = painted_pieces([(flap, PALE), (tab, DARK)], _LID_MASS)
    return Furniture(frame, part, _joint(own) | _FLAP_RESISTANCE, own, carries_contents=False)


def _tray(own: Fixture) -> list[Geom]:
    inside = _inside_when_shut(own)
    if own.body.depth_of(np.array(inside.center)) < 0:
        raise SceneValueError(
            "give where things go when it is open: shut, this lies outside the body.", "inside"
        )
    x, y, (_, top) = _spans(inside)
    floor = _floor_height(own)
    # The walls end below the top, so that the camera sees over them.
    rim = floor + max(_BOARD, 0.7 * (top - floor))
    return tray_geoms(_grown(x, _WALL), _grown(y, _WALL), (floor - _WALL, rim), _WALL, floor=_WALL)


def _handle(own: Fixture, front: float) -> list[Geom]:
    """A bar on two posts if the fingers close towards the front, and otherwise a tab."""
    x, y, z = own.shut
    height = _grown((z, z), _BOARD)
    if abs(math.cos(own.yaw)) < abs(math.sin(own.yaw)):
        return [box_geom((front, x + _KNOB_RADIUS), _grown((y, y), _BAR_HALF_WIDTH), height)]
    left, right = _grown((y, y), _BAR_HALF_LENGTH)
    return [
        box_geom(_grown((x, x), _BAR_HALF_WIDTH), (left, right), height),
        box_geom((front, x), (left, left + _BOARD), height),
        box_geom((front, x), (right - _BOARD, right), height),
    ]


def _joint(own: Fixture) -> Geom:
    if own.hinge is None:
        way = numbers([own.open[0] - own.shut[0], own.open[1] - own.shut[1], 0])
        slide = {"type": "slide", "axis": way, "range": f"0 {own.travel + _OVERTRAVEL}"}
        return slide | furniture.SLIDE_RESISTANCE
    hinge = {
        "type": "hinge",
        "axis": numbers(own.axis * math.copysign(1, own.swing)),
        "pos": numbers([*own.hinge, 0][:3]),
        "range": f"0 {abs(own.swing) + _OVERSWING}",
    }
    return hinge | furniture.HINGE_RESISTANCE


def _inside_when_shut(own: Fixture) -> Volume:
    center = own.unmoved(np.array(own.inside.center), own.handle_at(1))
    return own.inside.model_copy(update={"center": tuple(center), "yaw": own.inside.yaw - own.swing})


def _floor_height(own: Fixture) -> float:
    return max(own.inside.bottom, TRAY_FLOOR)


def _spans(volume: Volume) -> tuple[Span, Span, Span]:
    """Of the volume, turned to the nearest quarter turn."""
    size_x, size_y, _ = volume.size
    if abs(math.sin(volume.yaw)) > abs(math.cos(volume.yaw)):
        size_x, size_y = size_y, size_x
    x, y, _ = volume.center
    return _grown((x, x), size_x / 2), _grown((y, y), size_y / 2), (volume.bottom, volume.top)


def _grown(span: Span, margin: float) -> Span:
    return span[0] - margin, span[1] + margin


def _painted(geoms: list[Geom], color: Rgb) -> list[tuple[Geom, Rgb]]:
    return [(geom, color) for geom in geoms]
