"""Reasons not to start a motion, from sizes that perception measured."""

import numpy as np

from clamp_core.errors import ExecutionError
from clamp_core.robot.model import Robot
from clamp_core.scene import HOLLOW_KINDS, Entity
from clamp_executor.failures import DoesNotFit, DoesNotFitTurned, FailureError, TooWideToGrasp, Unsuitable
from clamp_executor.manipulation.fitting import LEAST_ROOM_IN_HOLE, Fit, is_round
from clamp_executor.manipulation.grasps.fit import widest_grasp

_FARTHEST = 2.0
_WALL = 0.003
# The spread of a flat top's points is 0.25 of its width or more; a dome's is about half that.
# Noisy depth needs the thicker band, in which a dome spreads more too.
_FLAT_SPREADS = {0.003: 0.21, 0.007: 0.25}


def require_plausible(entity: Entity) -> None:
    opening = (*entity.opening.center, entity.opening.radius, entity.opening.floor) if entity.opening else ()
    numbers = np.concatenate([entity.position, entity.extent, opening, entity.points.ravel()])
    if not (len(entity.points) and (np.abs(numbers) < _FARTHEST).all() and np.isfinite(entity.yaw)):
        raise ExecutionError(
            f"what perception says of {entity.name} makes no sense. Check the calibration and units."
        )


def require_top_in_view(entity: Entity) -> None:
    if entity.cut_off:
        raise FailureError(Unsuitable(entity.name, "cut off"))


def require_graspable(entity: Entity, robot: Robot) -> None:
    require_top_in_view(entity)
    if entity.kind != "container" and entity.extent[1] > widest_grasp(robot):
        raise FailureError(TooWideToGrasp(entity.name, entity.extent[1], widest_grasp(robot)))


def require_fits_in(entity: Entity, container: Entity) -> None:
    require_top_in_view(container)
    # Being called a mug is not enough: it may be upside down.
    if container.kind not in HOLLOW_KINDS or container.opening is None:
        raise FailureError(Unsuitable(container.name, "no hollow"))
    if container.holes:
        _require_a_hole_for(entity, container)
        return
    mouth = 2 * (container.opening.radius - _WALL)
    if entity.extent[0] <= mouth:
        return
    if is_round(container.opening):
        raise FailureError(DoesNotFit(entity.name, container.name, entity.extent[0], mouth, "length"))
    fit = Fit(entity, container, container.opening)
    if not fit.turns():
        raise FailureError(DoesNotFitTurned(entity.name, container.name, entity.extent[:2], tuple(fit.size)))


def _require_a_hole_for(entity: Entity, rack: Entity) -> None:
    fits = [Fit(entity, rack, hole) for hole in rack.holes]
    if not any(fit.turns(LEAST_ROOM_IN_HOLE) for fit in fits):
        largest = max(fits, key=lambda fit: fit.size.prod())
        where = f"any hole of {rack.name}"
        raise FailureError(DoesNotFitTurned(entity.name, where, entity.extent[:2], tuple(largest.size)))


def require_low_enough(entity: Entity, container: str, height: float) -> None:
    if entity.extent[2] > height:
        raise FailureError(DoesNotFit(entity.name, container, entity.extent[2], height, "height"))


def require_level_top(base: Entity) -> None:
    require_plausible(base)
    require_top_in_view(base)
    if base.kind == "surface":
        return
    if not has_flat_top(base):
        raise FailureError(Unsuitable(base.name, "not flat"))


def has_flat_top(entity: Entity) -> bool:
    width = entity.extent[1]
    return any(_spread_of_top(entity, band) >= spread * width for band, spread in _FLAT_SPREADS.items())


def _spread_of_top(base: Entity, band: float) -> float:
    """The standard deviation, in the narrowest direction, of the points that lie within `band` of its top."""
    top = base.points[base.points[:, 2] > base.top - band, :2]
    return float(np.sqrt(np.linalg.eigvalsh(np.cov(top.T))[0])) if len(top) >= 3 else 0.0
