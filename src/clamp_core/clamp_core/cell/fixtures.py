"""Containers that stay where they are and open: by a loose lid, a slide, or a hinge."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from clamp_core.arrays import Floats, Mask, Vector3, rotate_z, vector3
from clamp_core.robot.poses import ToolPose
from clamp_core.schemas import LOWER_CASE, Metres, Point, Section

Length = Annotated[FiniteFloat, Field(ge=0.01, le=1)]
Angle = Annotated[FiniteFloat, Field(ge=-math.tau, le=math.tau)]

_LEAST_TRAVEL = 0.04
_SLACK = 0.015
_WIDEST_SWING = math.radians(135)
_KNOB_RADIUS = 0.017
_BAR_RADIUS = 0.05
_RUNNERS = 0.008
"""A drawer clears its neighbours and its carcass by about this much."""
_SWEEP_STEPS = 12
_UP = np.array([0.0, 0.0, 1.0])


class Volume(Section):
    """An upright box, or the cylinder within it."""

    center: Point
    size: tuple[Length, Length, Length]
    yaw: Angle = 0.0
    round: bool = False

    @property
    def bottom(self) -> float:
        return self.center[2] - self.size[2] / 2

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    def depth_of(self, points: Floats) -> Floats:
        """How far inside each point is, seen from above; negative outside."""
        # For large clouds, NumPy is much quicker axis by axis than point by point.
        x = np.subtract(points[..., 0], self.center[0], dtype=float)
        y = np.subtract(points[..., 1], self.center[1], dtype=float)
        length, width, _ = self.size
        if self.round:
            return np.asarray(min(length, width) / 2 - np.sqrt(x**2 + y**2))
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        along = x * cos + y * sin
        across = y * cos - x * sin
        return np.asarray(np.minimum(length / 2 - np.abs(along), width / 2 - np.abs(across)))

    def outline(self, height: float, scale: float = 1.0, count: int = 120) -> Floats:
        """Returns `count` points around its edge, at z = `height`. `scale` widens it about its centre."""
        angles = np.linspace(0, math.tau, count, endpoint=False)
        ring = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
        if not self.round:
            # Pushes each point of the unit circle out to the square around it.
            ring /= np.abs(ring).max(axis=1, keepdims=True)
        offsets = rotate_z(ring * self.size * scale / 2, self.yaw)
        return np.asarray(offsets + np.array([*self.center[:2], height]))


class Fixture(Section):
    """In the base frame. `shut` and `open` are where the fingertips hold the handle."""

    kind: Annotated[Literal["lid", "slide", "hinge"], LOWER_CASE]
    shut: Point
    open: Point
    """For a lid, its parking spot."""
    yaw: Angle = 0.0
    """The direction in which the fingers close on the handle, when it is shut."""
    hinge: Annotated[tuple[Metres, ...], Field(min_length=2, max_length=3)] | None = None
    """The x and y of an upright axis. For one that lies flat, the x, y and z of a point on it."""
    body: Volume
    """All of it, shut, but the handle."""
    inside: Volume
    """Where things go when it is open."""
    gap: float = Field(default=0.04, ge=0.01, le=0.08)
    """Between the fingers as they come down on the handle."""
    handle_radius: Length | None = None
    carcass: Volume | None = None
    """The chest in which it is one of the drawers. `body` is then only this drawer's storey."""

    @model_validator(mode="after")
    def _can_move(self) -> "Fixture":
        if (self.kind == "hinge") != (self.hinge is not None):
            raise ValueError("give 'hinge', the x and y of its axis, for the kind hinge and for no other")
        if math.dist(self.shut[:2], self.open[:2]) < _LEAST_TRAVEL:
            raise ValueError(f"shut and open must be at least {_LEAST_TRAVEL} m apart")
        if math.dist(self.handle_at(1).position, self.open) > _SLACK:
            where = "in one upright plane with the hinge" if self.lies_flat else "at one height"
            raise ValueError(f"shut and open must be {where}, and equally far from any hinge")
        if abs(self.swing) > _WIDEST_SWING:
            raise ValueError("the wrist cannot follow a door through more than 135 degrees")
        if self.carcass and self.kind != "slide":
            raise ValueError("only the kind slide can have a 'carcass'")
        if self.kind == "lid" and self.body.depth_of(np.array(self.open)) > -min(self.body.size[:2]) / 2:
            raise ValueError("the lid's parking spot must be clear of the body")
        return self

    @property
    def lies_flat(self) -> bool:
        """Whether it has a hinge that does, as the lid of a chest and the door of an oven have."""
        return self.hinge is not None and len(self.hinge) == 3

    @property
    def opens_on_top(self) -> bool:
        if self.hinge and self.lies_flat:
            return self.hinge[2] > self.body.top - _SLACK
        return self.kind == "lid"

    @property
    def axis(self) -> Floats:
        """The direction of the hinge. A flat one runs across the handle's way."""
        if not self.lies_flat:
            return _UP
        across = np.cross(_UP, np.subtract(self.open, self.shut))
        return np.asarray(across / np.linalg.norm(across))

    @property
    def swing(self) -> float:
        """How far the handle turns from shut to open, in radians; positive is anticlockwise about `axis`."""
        return self._turn_to(self.open) if self.hinge else 0.0

    @property
    def travel(self) -> float:
        """The length of the handle's path."""
        if self.hinge is None:
            return math.dist(self.shut, self.open)
        return abs(self.swing) * float(np.linalg.norm(self._from_hinge(self.shut)))

    @property
    def handle_reach(self) -> float:
        """How far the handle extends from where it is held, in metres."""
        if self.handle_radius:
            return self.handle_radius
        return _KNOB_RADIUS if self.kind == "lid" else _BAR_RADIUS

    @property
    def has_roof(self) -> bool:
        """Whether its inside stays under its top when it is open, as a cupboard's does."""
        return not self.opens_on_top and bool(self.body.depth_of(np.array(self.inside.center)) > 0)

    @property
    def outward(self) -> Floats:
        """The level direction in which the handle of a drawer or a door juts out, when it is shut."""
        offset = rotate_z(np.subtract(self.shut, self.body.center), -self.body.yaw)
        axis = int(np.argmax(np.abs(offset[:2]) - np.array(self.body.size[:2]) / 2))
        return rotate_z(np.sign(offset) * np.eye(3)[axis], self.body.yaw)

    def handle_at(self, fraction: float) -> ToolPose:
        """Returns the pose of the tool that holds the handle, from `fraction` 0, shut, to 1, open."""
        shut = np.array(self.shut)
        if self.lies_flat:
            # The handle turns between the fingers.
            return ToolPose(vector3(self._turned(shut, fraction * self.swing)), self.yaw)
        if self.hinge is not None:
            turn = fraction * self.swing
            axis = np.array([*self.hinge, 0])
            return ToolPose(vector3(axis + rotate_z(shut - axis, turn)), self.yaw + turn)
        way = np.array(self.open) - shut
        if self.kind != "lid":
            # A slide runs level, whatever small difference in height was taught.
            way[2] = 0
        return ToolPose(vector3(shut + fraction * way), self.yaw)

    def fraction_at(self, handle: ToolPose) -> float:
        """For a hinge, the inverse of `handle_at`."""
        return self._turn_to(handle.position) / self.swing

    def moved(self, points: Floats, handle: ToolPose) -> Floats:
        """Takes points of the moving part when it is shut, and returns them with its handle at `handle`."""
        if self.lies_flat:
            return self._turned(points, self._turn_to(handle.position))
        return np.asarray(rotate_z(points - self.shut, handle.yaw - self.yaw) + handle.position)

    def unmoved(self, points: Floats, handle: ToolPose) -> Floats:
        """The inverse of `moved`."""
        if self.lies_flat:
            return self._turned(points, -self._turn_to(handle.position))
        return np.asarray(rotate_z(points - handle.position, self.yaw - handle.yaw) + self.shut)

    def sweeps(self, points: Floats, margin: float = 0.0) -> Mask:
        """Whether opening or shutting needs the table at each point. In a chest, only its storey counts."""
        if self.lies_flat:
            return self._under_flap(points, margin)
        swept = np.zeros(points.shape[:-1], bool)
        # A lid is carried through the air, and needs only its parking spot.
        fractions = [1.0] if self.kind == "lid" else np.linspace(0, 1, _SWEEP_STEPS + 1)
        for fraction in fractions:
            back = self.unmoved(points, self.handle_at(fraction))
            swept |= self.body.depth_of(back) > -margin
            swept |= np.linalg.norm((back - self.shut)[..., :2], axis=-1) < self.handle_reach + margin
        if self.carcass:
            swept &= self.is_level_with(points, margin - _RUNNERS) & (
                self.carcass.depth_of(points) < -_RUNNERS
            )
        return swept

    def is_level_with(self, points: Floats, margin: float) -> Mask:
        """Whether each point is in this drawer's storey of its chest."""
        return np.asarray(np.abs(points[..., 2] - self.body.center[2]) < self.body.size[2] / 2 + margin)

    def _under_flap(self, points: Floats, margin: float) -> Mask:
        """It needs the strip that is as wide as the body, and as long as the handle's way."""
        ahead = np.cross(self.axis, _UP)
        ends = np.array([self.shut, self.open]) @ ahead
        reach = self.handle_reach / 2 + margin
        half_width = np.ptp(self.body.outline(0) @ self.axis) / 2 + margin
        is_along = (points @ ahead > ends.min() - reach) & (points @ ahead < ends.max() + reach)
        return np.asarray(is_along & (np.abs((points - self.body.center) @ self.axis) < half_width))

    def _from_hinge(self, point: Vector3) -> Floats:
        """The shortest way from the axis to the point."""
        assert self.hinge, "only a hinge has an axis"
        offset = np.subtract(point, (*self.hinge, 0)[:3])
        return np.asarray(offset - (offset @ self.axis) * self.axis)

    def _turn_to(self, handle: Vector3) -> float:
        shut, there = self._from_hinge(self.shut), self._from_hinge(handle)
        return math.atan2(np.cross(shut, there) @ self.axis, shut @ there)

    def _turned(self, points: Floats, angle: float) -> Floats:
        """About a hinge that lies flat, by Rodrigues' formula."""
        assert self.hinge, "only a hinge turns"
        offsets = points - self.hinge
        along = (offsets @ self.axis)[..., None] * self.axis
        turned = along + (offsets - along) * math.cos(angle) + np.cross(self.axis, offsets) * math.sin(angle)
        return np.asarray(turned + self.hinge)
