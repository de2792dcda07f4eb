"""The drawers and doors that nobody taught. Once one is found, it is looked for as a taught one is."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.workspace import Workspace
from clamp_core.convex import Convex
from clamp_core.frame import Frame
from perception_bridge.geometry.table import Tabletop, find_tabletop
from perception_bridge.geometry.untaught import as_seen_open, find_untaught

_NAMES = {"slide": "drawer", "hinge": "cabinet"}
_OVER_TABLE = 0.008


class Furniture:
    def __init__(self, workspace: Workspace | None) -> None:
        self._workspace = workspace
        self.found: dict[str, Fixture] = {}
        self._measured: set[str] = set()
        """Those whose inside has been seen."""

    def tabletop_of(self, frame: Frame, robot: Sequence[Convex]) -> Tabletop:
        """Returns the frame's tabletop, whose fixtures are the taught ones and the found ones."""
        workspace = self._workspace
        tabletop = find_tabletop(frame, self._with_found(), robot)
        if workspace is None or frame.camera_pose is None:
            return tabletop
        before = dict(self.found)
        self._measure_open_ones(tabletop, workspace)
        self._find_new_ones(tabletop, workspace)
        return tabletop if self.found == before else find_tabletop(frame, self._with_found(), robot)

    def _with_found(self) -> Workspace | None:
        workspace = self._workspace
        return workspace and replace(workspace, fixtures=(*workspace.fixtures, *self.found.items()))

    def _measure_open_ones(self, tabletop: Tabletop, workspace: Workspace) -> None:
        for seen in tabletop.fixtures:
            if (
                seen.name in self.found
                and seen.name not in self._measured
                and seen.handle
                and seen.handle.fraction
            ):
                measured = as_seen_open(seen.fixture, seen.handle.fraction, _standing(tabletop, workspace))
                if measured != seen.fixture:
                    self.found[seen.name] = measured
                    self._measured.add(seen.name)

    def _find_new_ones(self, tabletop: Tabletop, workspace: Workspace) -> None:
        in_view = {seen.name for seen in tabletop.fixtures}
        for fixture in find_untaught(_standing(tabletop, workspace), tabletop.table_height):
            if any(_are_one(seen.fixture, fixture) for seen in tabletop.fixtures):
                continue
            # One that is not seen in its place has been moved, unless it is in this chest.
            self.found = {
                name: old
                for name, old in self.found.items()
                if name in in_view or old.kind != fixture.kind or _are_neighbours(old, fixture)
            }
            taken = {
                *self.found,
                *dict(workspace.fixtures),
                *dict(workspace.racks),
                *(z.name for z in workspace.zones),
            }
            name = _free_name(_name_of(fixture), taken)
            self.found[name] = fixture
            self._measured.discard(name)
            in_view.add(name)


def _are_one(known: Fixture, found: Fixture) -> bool:
    return bool(known.body.depth_of(np.array(found.body.center)) > 0) and not _are_neighbours(known, found)


def _are_neighbours(known: Fixture, found: Fixture) -> bool:
    """Whether they are two drawers of one chest."""
    middle = np.array(found.body.center)
    is_in_chest = known.carcass and found.carcass and known.carcass.depth_of(middle) > 0
    return bool(is_in_chest and not known.is_level_with(middle, 0))


def _name_of(fixture: Fixture) -> str:
    body, carcass = fixture.body, fixture.carcass
    if carcass is None:
        return _NAMES[fixture.kind]
    is_top = carcass.top - body.top < body.size[2] / 2
    is_bottom = body.bottom - carcass.bottom < body.size[2] / 2
    if is_top and is_bottom:
        return "drawer"
    if is_top or is_bottom:
        return "top_drawer" if is_top else "bottom_drawer"
    return "middle_drawer"


def _standing(tabletop: Tabletop, workspace: Workspace) -> Floats:
    """Also what seems to hang in the air, as a handle may."""
    is_high = (tabletop.relief > _OVER_TABLE) & ~tabletop.veil & ~tabletop.robot.mask
    points = tabletop.points[::2, ::2][is_high[::2, ::2]]
    return np.asarray(points[workspace.contains(points)])


def _free_name(word: str, taken: Collection[str]) -> str:
    names = (word if number == 1 else f"{word}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)
