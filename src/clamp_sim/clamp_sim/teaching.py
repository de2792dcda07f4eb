"""The simulator's fixtures as `clamp teach` would record them: a little off."""

from collections.abc import Iterable

import numpy as np

from clamp_core.arrays import vector3
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.places import ZoneSettings
from clamp_core.cell.settings import CellConfig
from clamp_sim.mjcf import Fitting, MarkedZone

_UNSTEADY_HAND = 0.001


def taught_cell(fittings: Iterable[Fitting], zones: Iterable[MarkedZone] = ()) -> CellConfig:
    """The default configuration, with these zones and those of the fixtures that are taught."""
    return CellConfig(
        fixtures={fitting.name: _taught(fitting) for fitting in fittings if fitting.is_taught},
        zones={zone.name: ZoneSettings(x=zone.x, y=zone.y) for zone in zones},
    )


def taught_text(fittings: Iterable[Fitting], zones: Iterable[MarkedZone] = ()) -> str:
    """The same as a cell's configuration file. It is JSON, which is YAML too."""
    return taught_cell(fittings, zones).model_dump_json(include={"fixtures", "zones"}, exclude_none=True)


def _taught(fitting: Fitting) -> Fixture:
    # Seeded by its place, so that every process teaches it alike.
    rng = np.random.default_rng(round(1e6 * abs(fitting.x)))
    true = fitting.fixture

    def touched(point: tuple[float, float, float]) -> tuple[float, float, float]:
        return vector3(np.round(point + rng.uniform(-_UNSTEADY_HAND, _UNSTEADY_HAND, 3), 4))

    changes = {
        "body": true.body.model_copy(update={"center": touched(true.body.center)}),
        "inside": true.inside.model_copy(update={"center": touched(true.inside.center)}),
        "shut": touched(true.shut),
        "open": touched(true.open),
    }
    return true.model_copy(update=changes)
