"""Random tables whose task cannot be done. Each comes with a pattern that the true cause must match."""

import math

from benchmarks.geometry.tables import Entry, Table


def too_long(table: Table) -> Entry:
    width, length = table.between(0.08, 0.11), table.between(0.11, 0.14)
    table.add("bin", shape="bin", size=[width, length, 0.05])
    table.add("rod", shape="box", size=[round(math.hypot(width, length) + 0.01, 3), 0.02, 0.02])
    return table.asking("put the rod in the bin", "(in rod bin)", cause=r"rod.* cm.* does not fit in .*bin")


def too_many(table: Table) -> Entry:
    table.add("mug", radius=0.07, kind="mug")
    names = [f"block_{number}" for number in range(table.rng.integers(5, 8))]
    for name in names:
        table.add(name, kind="block")
    facts = (f"(in {name} mug)" for name in names)
    return table.asking("put all the blocks in the mug", *facts, cause=r"no room for .*block.* in .*mug.* cm")


def too_few_holes(table: Table) -> Entry:
    columns = int(table.rng.integers(2, 4))
    table.add_rack(0.03, 1, columns)
    facts = (f"(in {vial} rack)" for vial in table.add_vials(columns + 1, 0.022))
    return table.asking("put all the vials in the rack", *facts, cause=rf"0 of the {columns} holes are free")


def too_thick(table: Table) -> Entry:
    hole = table.between(0.02, 0.03)
    table.add_rack(hole, 2, 3)
    table.add_vials(1, round(hole + table.between(0.005, 0.015), 3))
    return table.asking(
        "put the vial in the rack", "(in vial_1 rack)", cause=r"cm\) does not fit in any hole"
    )


def too_wide(table: Table) -> Entry:
    """The first part of the task could be done."""
    table.add("tray", shape="bin", size=[0.2, 0.24, 0.03])
    table.add("block", kind="block")
    table.add("carton", shape="box", size=[table.between(0.1, 0.12), table.between(0.095, 0.11), 0.05])
    facts = ("(in block tray)", "(in carton tray)")
    return table.asking("put the block and the carton in the tray", *facts, cause=r"carton is .* cm wide")


def too_far(table: Table) -> Entry:
    """The other side of the bowl is beyond the workspace."""
    table.reserve(0.27, 0, 0.1)
    table.add("bowl", kind="bowl", at=[table.between(0.27, 0.29), table.between(-0.2, 0.2)])
    table.reserve(*table.things["bowl"]["at"], 0.12)
    table.add("block", kind="block")
    return table.asking(
        "put the block behind the bowl", "(behind block bowl)", cause=r"no room for .* behind"
    )


def walled_in(table: Table) -> Entry:
    """What hems the block in is too wide to be moved."""
    x, y = table.free_place(0.15)
    table.add("block", kind="block", at=[x, y], yaw=0)
    offset = 0.0225 + table.between(0.004, 0.009) + 0.05
    for name, place in {
        "carton_1": [x - offset - 0.03, y],
        "carton_2": [x, y + offset],
        "carton_3": [x, y - offset],
    }.items():
        size = [0.16, 0.1, 0.1] if name == "carton_1" else [0.1, 0.1, 0.1]
        if name != "carton_1":
            place[0] += 0.025
        table.add(name, shape="box", size=size, at=place, yaw=0)
    table.add("bowl", radius=0.09, kind="bowl")
    return table.asking("put the block in the bowl", "(in block bowl)", cause=r"carton")


def on_a_ball(table: Table) -> Entry:
    width = table.between(0.05, 0.07)
    table.add("ball", shape="sphere", size=[width] * 3, fixed=True)
    table.add("block", kind="block")
    return table.asking("put the block on the ball", "(on block ball)", cause=r"ball is not flat")


def zone_taken(table: Table) -> Entry:
    """A carton that is too wide to be moved covers all of the zone."""
    carton = table.add("carton", shape="box", size=[0.14, 0.14, table.between(0.04, 0.07)], yaw=0)
    half = table.between(0.04, 0.06)
    zone = {axis: [at - half, at + half] for axis, at in zip("xy", carton["at"], strict=True)}
    table.add("block", kind="block")
    goal = "(in-zone block inbox)"
    return table.asking(
        "put the block in the inbox", goal, zones={"inbox": zone}, cause=r"no room .* in inbox"
    )


def last_does_not_fit(table: Table) -> Entry:
    """Each part fits the tray, but not all of them, even in a heap."""
    table.add("tray", shape="bin", size=[0.1, table.between(0.1, 0.12), 0.03], mass=0.5)
    names = [f"part_{number}" for number in range(3)]
    for name in names:
        table.add(name, shape="box", size=[0.07, 0.06, table.between(0.07, 0.08)], mass=0.05)
    facts = (f"(in {name} tray)" for name in names)
    return table.asking("put all the parts in the tray", *facts, cause=r"no room for .*part.* in .*tray.* cm")


IMPOSSIBLE = [
    too_long,
    too_many,
    too_few_holes,
    too_thick,
    too_wide,
    too_far,
    walled_in,
    on_a_ball,
    zone_taken,
    last_does_not_fit,
]
