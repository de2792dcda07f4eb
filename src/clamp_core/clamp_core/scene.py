"""What is on the table. Metres and radians, with z up."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from clamp_core.arrays import Floats, Mask, Pixels, Vector3
from clamp_core.depth_view import DepthView
from clamp_core.frame import Frame
from clamp_core.robot.poses import ToolPose

if TYPE_CHECKING:
    from clamp_core.cell.fixtures import Fixture

Kind = Literal["object", "container", "surface", "fixture"]
"""A container shows a hollow that opens upward, a surface is wide and flat, and a fixture opens."""

HOLLOW_KINDS = ("container", "fixture")

FIXTURE_STATES = ("open", "closed", "ajar")
"""`ajar` is whatever is not seen to be one of the other two."""

PAIR_STATES = ("blocks", "knob-of")
"""The kinds of relation between two entities that, like a fixture's state, go in `Scene.states`."""

UNOPENED_STATES = ("closed", "ajar")

TABLE = "table"
"""The target of an `on` relation for whatever stands on the table itself. No entity has this name."""

UNSEEN_TOP = 1.0
"""The height above the table that is assumed for a thing whose top is outside the image."""

_ROUNDING = 1e-4


@dataclass(frozen=True)
class Opening:
    """The mouth of a container, or a level top."""

    center: tuple[float, float]
    radius: float
    """Of the largest circle that fits inside."""
    floor: float
    """Height of the lowest point seen inside; the true floor may be lower."""
    outline: tuple[tuple[float, float], ...] = ()
    """The corners of its convex outline, anticlockwise. Empty if only the circle is known."""

    def depth_of(self, points: Floats) -> Floats:
        """How far inside each point is, seen from above; negative outside."""
        if len(self.outline) < 3:
            return np.asarray(self.radius - np.linalg.norm(points[..., :2] - self.center, axis=-1))
        corners = np.array(self.outline)
        edges = np.roll(corners, -1, axis=0) - corners
        inward = edges[:, ::-1] * [-1, 1] / np.linalg.norm(edges, axis=1, keepdims=True).clip(_ROUNDING)
        return np.asarray((points[..., :2] @ inward.T - (corners * inward).sum(axis=1)).min(axis=-1))


@dataclass(frozen=True)
class Hole(Opening):
    """A hole of a rack, or a slot of a tray. It takes one thing."""

    filled: bool = False
    """Something is in it or over it, or too little of it is seen to tell."""


@dataclass(frozen=True)
class Zone:
    """A named rectangle on the table, from the lower x and y to the higher."""

    name: str
    x: tuple[float, float]
    y: tuple[float, float]

    def depth_of(self, xy: Sequence[float]) -> float:
        """How far inside the point is; negative outside."""
        return min(xy[0] - self.x[0], self.x[1] - xy[0], xy[1] - self.y[0], self.y[1] - xy[1])


@dataclass(frozen=True)
class Handle:
    """Where the handle of a fixture, a mug or a pan is now."""

    pose: ToolPose
    """Of the gripper when it holds the handle."""
    fraction: float = 0.0
    """Of a fixture's way from shut to open: exactly 0 if it is shut, and 1 if it is open."""


@dataclass(frozen=True)
class Entity:
    name: str
    """Unique, stable from frame to frame and a valid PDDL name: `green_apple`, `red_block_2`."""
    label: str
    """What it is, in lower case: `apple`, `coffee mug`."""
    color: str
    kind: Kind
    box: tuple[int, int, int, int]
    """x0, y0, x1, y1 in the colour image."""
    position: Vector3
    """Centre of the upright bounding box."""
    extent: Vector3
    """Length, width (at most the length) and height of that box."""
    yaw: float = 0.0
    """Direction of the box's length, about z."""
    opening: Opening | None = None
    phrases: tuple[str, ...] = ()
    """Those of the requested phrases that this entity looks like."""
    visible: bool = True
    """False for an entity that the executor remembers but the camera does not show."""
    points: Floats = field(default_factory=lambda: np.empty((0, 3)), compare=False, repr=False)
    """A sample of the surface seen, N x 3."""
    cut_off: bool = False
    """Its top is outside the image, so it may be taller than `extent` says."""
    handle: Handle | None = None
    """If it has one that is seen."""
    clipped: bool = False
    """It reaches the border of the image, so there may be more of it."""
    partly_hidden: bool = False
    """Something stands in front of it, so there may be more of it."""
    scores: tuple[tuple[str, float], ...] = ()
    """Each requested phrase that it matches or comes near, with how well it fits, from 0 to 1."""
    holes: tuple[Hole, ...] = ()
    """If it is a rack, or a tray with slots. Things go into these, and not just anywhere in its opening."""
    fixture: "Fixture | None" = field(default=None, compare=False, repr=False)
    """If it is a fixture that nobody taught: how it is thought to open."""

    @property
    def near_phrases(self) -> tuple[str, ...]:
        """Those of the requested phrases that it may be meant by. Ask before acting on one."""
        return tuple(phrase for phrase, _ in self.scores if phrase not in self.phrases)

    @property
    def top(self) -> float:
        return self.position[2] + self.extent[2] / 2

    @property
    def bottom(self) -> float:
        return self.position[2] - self.extent[2] / 2


@dataclass(frozen=True, order=True)
class Relation:
    """`subject` is `on` or `in` the `target`, or is `held` by the gripper and has no target.

    A fixture is in one of `FIXTURE_STATES`, and a thing that stands where it moves `blocks` it.
    A knob is the `knob-of` the hot plate beside it.
    """

    kind: Literal["on", "in", "held", "open", "closed", "ajar", "blocks", "knob-of"]
    subject: str
    target: str = ""

    def __str__(self) -> str:
        return f"{self.subject} {self.kind} {self.target}".strip()


@dataclass(frozen=True)
class Scene:
    """What one look showed: the things, how they stand to each other, and what else to keep clear of."""

    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...]
    """One for each entity: what it rests on or in, or that it is held."""
    table_height: float = 0.0
    camera_pose: Floats = field(default_factory=lambda: np.eye(4), compare=False, repr=False)
    """4x4 transform from the optical frame to the scene's. "Left" and "nearest" are the camera's."""
    image: Pixels | None = field(default=None, compare=False, repr=False)
    obstacles: Floats = field(default_factory=lambda: np.empty((0, 3)), compare=False, repr=False)
    """N x 3 points to avoid: depth that no entity explains, and what may stand where none is seen."""
    states: tuple[Relation, ...] = ()
    """Every other relation: the state of each fixture, and what blocks it."""
    frame: Frame | None = field(default=None, compare=False, repr=False)
    """What it was perceived from, if that was in this process."""
    view: DepthView | None = field(default=None, compare=False, repr=False)
    """That frame's depth, about 320 pixels across, which tells empty space from unseen."""
    zones: tuple[Zone, ...] = ()
    """The cell's."""

    @property
    def facts(self) -> frozenset[Relation]:
        return frozenset((*self.relations, *self.states))

    @property
    def unseen_tops(self) -> Floats:
        """The obstacles that stand for what may rise above the image."""
        return np.asarray(self.obstacles[self._are_unseen_tops()])

    @property
    def seen_obstacles(self) -> Floats:
        """All the other obstacles."""
        return np.asarray(self.obstacles[~self._are_unseen_tops()])

    def _are_unseen_tops(self) -> Mask:
        return np.asarray(np.abs(self.obstacles[:, 2] - self.table_height - UNSEEN_TOP) < _ROUNDING)

    @property
    def unopened(self) -> list[str]:
        """The fixtures that are closed or ajar."""
        return [state.subject for state in self.states if state.kind in UNOPENED_STATES]

    def entity(self, name: str) -> Entity | None:
        return next((entity for entity in self.entities if entity.name == name), None)

    def zone(self, name: str) -> Zone | None:
        return next((zone for zone in self.zones if zone.name == name), None)

    def with_contents(self, names: Iterable[str]) -> set[str]:
        """Those entities, and all that lies in or on them, however high it is stacked."""
        found = set(names)
        while more := {r.subject for r in self.relations if r.target in found} - found:
            found |= more
        return found

    def without(self, names: Collection[str]) -> "Scene":
        """What rested on those entities is then on the table."""
        kept = (r for r in self.relations if r.subject not in names)
        return replace(
            self,
            entities=tuple(entity for entity in self.entities if entity.name not in names),
            relations=tuple(Relation("on", r.subject, TABLE) if r.target in names else r for r in kept),
            states=tuple(r for r in self.states if r.subject not in names and r.target not in names),
        )

    @property
    def held(self) -> str | None:
        return next((relation.subject for relation in self.relations if relation.kind == "held"), None)
