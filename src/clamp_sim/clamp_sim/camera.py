"""The simulated RGB-D camera."""

import math
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats, Pixels
from clamp_core.depth_view import DepthView
from clamp_core.frame import Frame, Intrinsics
from clamp_sim.camera_setup import FIELD_OF_VIEW
from clamp_sim.depth_artefacts import with_artefacts
from clamp_sim.view import View
from clamp_sim.world import World

_MIN_DEPTH = 0.1
_MAX_DEPTH = 3.0
# In pixels: neighbours in a stereo depth image err alike.
_NOISE_BLUR = 1.5
_PEEK_WIDTH = 160
_PEEK_PERIOD = 1 / 15


class SimCamera:
    """Gives what a calibrated RealSense gives: colour, noisy depth to the millimetre, and its pose."""

    def __init__(self, world: World, seed: int = 0, width: int = 1280, height: int = 720) -> None:
        self.view = View(world, "rgbd", width, height)
        self.intrinsics = _intrinsics(width, height)
        self._world = world
        self._noise = np.random.default_rng(seed)
        self._fixed_pose = None if world.camera_setup.is_on_wrist else _calibrated_pose(world)
        self._peek_size = (_PEEK_WIDTH, round(_PEEK_WIDTH * height / width))
        # How often the robot peeks must not change what a look sees.
        self._peek_noise = np.random.default_rng([seed, 1])
        self._peeked_at = -math.inf

    @property
    def pose(self) -> Floats:
        """The 4x4 pose of the optical frame now, as a calibration with the setup's error would give it."""
        return _calibrated_pose(self._world) if self._fixed_pose is None else self._fixed_pose

    def read(self) -> Frame:
        color, depth = self.view.color_and_depth()
        measured = self._full_size_depth(depth, color)
        return Frame(color, measured, self.intrinsics, self.pose, base_frame=self._world.robot.base)

    def read_depth(self) -> Floats:
        """The depth of `read` alone, which is quicker. With no colour, dark surfaces get no holes."""
        return self._full_size_depth(self.view.depth())

    def peek(self) -> DepthView | None:
        """None until a fifteenth of a simulated second has passed since the last."""
        now = self._world.data.time
        if now - self._peeked_at < _PEEK_PERIOD:
            return None
        self._peeked_at = now
        view = self.true_depth()
        depth = view.depth
        if self._world.camera_setup.artefacts:
            depth = with_artefacts(depth, view.intrinsics, self._peek_noise)
        # These pixels lie too far apart to err alike.
        noise = self._peek_noise.standard_normal(depth.shape, np.float32)
        return replace(view, depth=self._measured(depth, noise))

    def true_depth(self) -> DepthView:
        """As `peek`, but at any time, with no noise, no artefacts and no limit of range."""
        return DepthView(self.view.depth(self._peek_size), _intrinsics(*self._peek_size), self.pose)

    def _full_size_depth(self, depth: Floats, color: Pixels | None = None) -> Floats:
        if self._world.camera_setup.artefacts:
            depth = with_artefacts(depth, self.intrinsics, self._noise, color)
        noise = gaussian_filter(self._noise.standard_normal(depth.shape, np.float32), _NOISE_BLUR)
        return self._measured(depth, noise / noise.std())

    def _measured(self, depth: Floats, unit_noise: Floats) -> Floats:
        noisy = np.round(depth + self._world.camera_setup.noise * depth**2 * unit_noise, 3)
        return np.where((depth > _MIN_DEPTH) & (depth < _MAX_DEPTH), noisy, np.nan)


def _intrinsics(width: int, height: int) -> Intrinsics:
    focal = height / 2 / math.tan(FIELD_OF_VIEW / 2)
    return Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)


def _calibrated_pose(world: World) -> Floats:
    mounted = world.data.camera("rgbd")
    setup = world.camera_setup
    # MuJoCo's cameras look along -z with y up; optical frames look along z with y down.
    axes = mounted.xmat.reshape(3, 3) * [1, -1, -1]
    # The error is in the frame of what the camera is fastened to.
    mount = world.tool_pose()[:3, :3] if setup.is_on_wrist else np.eye(3)
    pose = np.eye(4)
    pose[:3, :3] = mount @ Rotation.from_euler("xyz", setup.rotation_error).as_matrix() @ mount.T @ axes
    pose[:3, 3] = mounted.xpos + mount @ setup.offset_error
    return pose
