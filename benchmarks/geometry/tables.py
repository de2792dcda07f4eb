"""Random tables on which a plan must know geometry, as the contents of scene files. Metres and radians."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from clamp_core.arrays import rotate_z
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.spatial import SPATIAL_RELATIONS
from clamp_sim.furniture import moved_fixture

Entry = dict[str, Any]

_COLORS = ["red", "green", "blue", "yellow", "purple", "orange", "white"]
_REACH = (0.36, 0.62)
_XS = (0.3, 0.62)
_YS = (-0.3, 0.3)
_APART = 0.04
_TRIES = 300


class CrowdedError(Exception):
    """The things that have been put down leave no room for the next."""


class Table:
    """A scene file in the making."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.things: dict[str, Entry] = {}
        self._circles: list[tuple[float, float, float]] = []
        self._colors = iter(rng.permutation(_COLORS).tolist() * 3)

    def between(self, low: float, high: float) -> float:
        return round(float(self.rng.uniform(low, high)), 3)

    def free_place(self, radius: float) -> list[float]:
        """Keeps a circle of the table free, and returns its middle."""
        for _ in range(_TRIES):
            x, y = self.between(*_XS), self.between(*_YS)
            is_clear = all(
                math.dist((x, y), (a, b)) > radius + other + _APART for a, b, other in self._circles
            )
            if (
                is_clear
                and _REACH[0] < math.hypot(x, y) < _REACH[1]
                and x + radius < 0.7
                and x - radius > 0.22
            ):
                self.reserve(x, y, radius)
                return [x, y]
        raise CrowdedError

    def reserve(self, x: float, y: float, radius: float) -> None:
        self._circles.append((x, y, radius))

    def add(self, name: str, radius: float = 0.03, **keys: Any) -> Entry:
        """At a free place, with a colour and a turn, unless `keys` give those."""
        if "size" in keys:
            radius = max(radius, math.hypot(*keys["size"][:2]) / 2)
        entry = {"color": next(self._colors), "yaw": self.between(0, math.pi), **keys}
        if not {"at", "inside", "atop"} & entry.keys():
            entry["at"] = self.free_place(radius)
        self.things[name] = entry
        return entry

    def asking(self, instruction: str, *facts: str, **keys: Any) -> Entry:
        return {"instruction": instruction, "goal": f"(and {' '.join(facts)})", "things": self.things, **keys}

    def add_rack(self, hole: float, rows: int, columns: int) -> None:
        pitch = hole + self.between(0.016, 0.026)
        size = [round(rows * pitch, 3), round(columns * pitch, 3), self.between(0.028, 0.04)]
        self.add("rack", shape="rack", size=size, holes=[rows, columns], hole_width=hole, fixed=True)

    def add_vials(self, count: int, width: float) -> list[str]:
        size = [width, width, self.between(0.07, 0.095)]
        names = [f"vial_{number}" for number in range(1, count + 1)]
        for name in names:
            self.add(name, shape="cylinder", size=size, mass=0.02, color="white")
        return names

    def add_posts_around(
        self, at: list[float], yaw: float, half: float, sides: list[int], **keys: Any
    ) -> None:
        """Tall things close to those sides of a block, counted in quarter turns."""
        for number, side in enumerate(sides, start=1):
            width = self.between(0.03, 0.045)
            distance = half + self.between(0.005, 0.012) + width / 2
            x, y, _ = rotate_z(np.array([distance, 0, 0]), yaw + side * math.pi / 2) + np.array([*at, 0])
            size = [width, width, self.between(0.08, 0.12)]
            place = [round(float(x), 4), round(float(y), 4)]
            self.add(f"post_{number}", **{"shape": "box", "size": size, "at": place, "yaw": yaw, **keys})


def rack(table: Table) -> Entry:
    """Two to four vials, into a rack whose holes are 6 to 10 mm wider."""
    width = table.between(0.016, 0.028)
    hole = round(width + table.between(0.006, 0.01), 3)
    table.add_rack(hole, int(table.rng.integers(2, 4)), int(table.rng.integers(3, 5)))
    vials = table.add_vials(int(table.rng.integers(2, 5)), width)
    return table.asking("put all the vials in the rack", *(f"(in {vial} rack)" for vial in vials))


def packing(table: Table) -> Entry:
    """Three or four parts into a tray. One is longer than the tray is wide."""
    width, length = table.between(0.12, 0.15), table.between(0.21, 0.26)
    table.add("tray", shape="bin", size=[width, length, table.between(0.03, 0.045)], mass=0.5)
    sizes = [
        [round(width + table.between(0.005, 0.03), 3), table.between(0.02, 0.03), table.between(0.02, 0.03)]
    ]
    for _ in range(table.rng.integers(2, 4)):
        sizes.append([table.between(0.04, 0.065), table.between(0.03, 0.04), table.between(0.025, 0.04)])
    names = [f"part_{number}" for number in range(1, len(sizes) + 1)]
    for name, index in zip(names, table.rng.permutation(len(sizes)), strict=True):
        table.add(name, shape="box", size=sizes[index], mass=0.04)
    return table.asking("put all the parts in the tray", *(f"(in {name} tray)" for name in names))


def blocker(table: Table) -> Entry:
    """A block with tall things close to two or three of its sides. The side to the camera is open."""
    yaw = table.between(-0.35, 0.35)
    block = table.add("block", radius=0.09, kind="block", yaw=yaw)
    sides = [[1, 2], [2, 3], [1, 2, 3]][table.rng.integers(3)]
    table.add_posts_around(block["at"], yaw, 0.0225, sides)
    table.add("bowl", radius=0.09, kind="bowl")
    return table.asking("put the block in the bowl", "(in block bowl)")


def spatial(table: Table) -> Entry:
    """A block to one side of a bowl, next to it, between it and a mug, or into a zone."""
    relation = str(table.rng.choice([*SPATIAL_RELATIONS, "in-zone"]))
    x, y = table.between(0.44, 0.5), table.between(-0.1, 0.1)
    turn = {"right-of": 90, "behind": 180, "left-of": 270}.get(relation, 0)
    table.reserve(x, y, 0.07)
    table.add("bowl", kind="bowl", at=[x, y])
    # The goal's place is kept free, and the block starts elsewhere.
    table.reserve(x + 0.14 * math.cos(math.radians(turn)), y + 0.14 * math.sin(math.radians(turn)), 0.02)
    keys = {}
    words, goal = f"{relation.replace('-', ' ')} the bowl", f"({relation} block bowl)"
    if relation == "between":
        far = y - math.copysign(table.between(0.27, 0.32), y)
        table.reserve(x, (y + far) / 2, 0.03)
        table.reserve(x, far, 0.06)
        table.add("mug", kind="mug", at=[x, round(far, 3)])
        words, goal = "between the bowl and the mug", "(between block bowl mug)"
    elif relation == "in-zone":
        half = table.between(0.04, 0.07)
        middle = table.free_place(half)
        keys["zones"] = {
            "inbox": {axis: [at - half, at + half] for axis, at in zip("xy", middle, strict=True)}
        }
        words, goal = "in the inbox", "(in-zone block inbox)"
    block = table.add("block", kind="block")
    offset = rotate_z(np.array([*block["at"], 0]) - [x, y, 0], -math.radians(turn))
    if offset[0] > abs(offset[1]) - 0.03 or np.linalg.norm(offset) < 0.21:
        raise CrowdedError
    table.add("lemon", kind="lemon", color="yellow")
    return table.asking(f"put the block {words}", goal, **keys)


def shelf(table: Table) -> Entry:
    """A box that can be reached only from the side."""
    y = table.between(0.02, 0.15)
    size = [table.between(0.16, 0.2), table.between(0.3, 0.38), table.between(0.22, 0.28)]
    table.add(
        "shelf", shape="shelf", size=size, at=[table.between(0.63, 0.68), y], yaw=0, fixed=True, color="brown"
    )
    side = table.between(0.035, 0.05)
    table.add("box", shape="box", size=[side, side, table.between(0.09, 0.13)], inside="shelf", yaw=0)
    table.add("bowl", kind="bowl", at=[table.between(0.38, 0.44), table.between(-0.28, -0.22)])
    camera = {"at": [0.15, -0.55, 0.55], "looks_at": [0.58, 0.05, 0.08]}
    return table.asking("put the box in the bowl", "(in box bowl)", camera=camera)


def drawer(table: Table) -> Entry:
    """A block into a drawer that nobody taught."""
    depth, width, height = table.between(0.17, 0.21), table.between(0.17, 0.24), table.between(0.095, 0.12)
    travel = round(depth * table.between(0.75, 0.87), 3)
    handle = (depth / 2 + table.between(0.035, 0.05), 0, round(height * table.between(0.55, 0.7), 3))
    own = Fixture(
        kind="slide",
        shut=handle,
        open=(handle[0] + travel, *handle[1:]),
        body=Volume(center=(0, 0, height / 2), size=(depth, width, height)),
        inside=Volume(
            center=(depth / 2 + travel / 2, 0, height / 2 + 0.002),
            size=(travel - 0.014, width - 0.04, height - 0.03),
        ),
    )
    side = int(table.rng.choice([-1, 1]))
    x, y, yaw = table.between(0.35, 0.39), side * table.between(0.17, 0.23), -side * table.between(0.1, 0.6)
    for ahead in (0, depth / 2 + travel / 2, depth / 2 + travel):
        table.reserve(x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), width / 2 + 0.02)
    table.add("block", kind="block")
    fixtures = {
        "drawer": moved_fixture(own, x, y, yaw).model_dump(mode="json", exclude_none=True) | {"taught": False}
    }
    return table.asking("put the block in the drawer", "(in block drawer)", fixtures=fixtures)


KINDS = {kind.__name__: kind for kind in (rack, packing, blocker, spatial, shelf, drawer)}


def drawn(kind: Callable[[Table], Entry], seed: int) -> Entry:
    rng = np.random.default_rng(seed)
    while True:
        try:
            return kind(Table(rng))
        except CrowdedError:
            continue
