"""The simulated RGB-D camera."""

import atexit
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

from clamp_core.arrays import Floats, Ints, Pixels
from clamp_core.frame import Frame, Intrinsics
from clamp_sim.engine import load_mujoco, rendering_error
from clamp_sim.world import World

_MAX_DEPTH = 3.0
# Stereo depth error grows with the square of the distance; this is its size at one metre.
_DEPTH_NOISE = 0.001


class View:
    """Renders the world through one of its cameras."""

    def __init__(self, world: World, camera: str, width: int, height: int) -> None:
        self._world = world
        self._camera = camera
        try:
            self._renderer = load_mujoco().Renderer(world.model, height, width)
        except Exception as error:  # Each OpenGL back end raises types of its own.
            raise rendering_error(error) from error
        # Left to the garbage collector, it would outlive the display and print a traceback at exit.
        atexit.register(self.close)

    def color(self, shadows: bool = True) -> Pixels:
        self._renderer.scene.flags[load_mujoco().mjtRndFlag.mjRND_SHADOW] = shadows
        return np.asarray(self._render())

    def depth(self) -> Floats:
        self._renderer.enable_depth_rendering()
        depth = self._render()
        self._renderer.disable_depth_rendering()
        return np.asarray(depth)

    def bodies(self) -> Ints:
        """The body at each pixel. This is the simulator's truth."""
        self._renderer.enable_segmentation_rendering()
        geoms = self._render()[..., 0]
        self._renderer.disable_segmentation_rendering()
        return np.where(geoms >= 0, self._world.model.geom_bodyid[geoms], 0)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._renderer.close()

    def _render(self) -> Any:
        self._renderer.update_scene(self._world.data, self._camera)
        return self._renderer.render()


class SimCamera:
    """Gives what a calibrated RealSense gives: colour, noisy depth to the millimetre, and its pose."""

    def __init__(self, world: World, seed: int = 0, width: int = 1280, height: int = 720) -> None:
        self.view = View(world, "rgbd", width, height)
        self._noise = np.random.default_rng(seed)
        focal = height / 2 / np.tan(np.radians(world.model.camera("rgbd").fovy[0]) / 2)
        self.intrinsics = Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2)
        mounted = world.data.camera("rgbd")
        self.pose = np.eye(4)
        # MuJoCo's cameras look along -z with y up; optical frames look along z with y down.
        self.pose[:3, :3] = mounted.xmat.reshape(3, 3) * [1, -1, -1]
        self.pose[:3, 3] = mounted.xpos

    def read(self) -> Frame:
        depth = self.view.depth()
        noise = gaussian_filter(self._noise.standard_normal(depth.shape, np.float32), 1.5)
        measured = np.round(depth + _DEPTH_NOISE * depth**2 * noise / noise.std(), 3)
        return Frame(
            self.view.color(), np.where(depth < _MAX_DEPTH, measured, np.nan), self.intrinsics, self.pose
        )
