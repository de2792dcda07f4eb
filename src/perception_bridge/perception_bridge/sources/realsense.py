"""A RealSense camera, or one of its recordings, through the vendor's SDK and with no ROS."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.settings import CameraSettings
from clamp_core.errors import CameraError, SetupError
from clamp_core.frame import Frame, Intrinsics
from clamp_core.interrupt import checkpoint
from perception_bridge.sources.lens import Lens, checked_lens, pinhole_of, undistort_color, undistort_depth
from perception_bridge.sources.mounting import Mounting

log = logging.getLogger(__name__)

# Auto-exposure needs some frames to settle.
_WARM_UP_FRAMES = 10
_POLL_MILLISECONDS = 100
_MAX_SKEW_MILLISECONDS = 100
_FIX = "Plug it straight into a USB 3 port, and stop any other program that uses it."


def load_sdk() -> Any:
    try:
        import pyrealsense2
    except ImportError as error:
        fix = "sudo apt-get install libusb-1.0-0" if "libusb" in str(error) else "pip install pyrealsense2"
        raise SetupError(f"The RealSense SDK cannot be loaded ({error}). Run: {fix}") from error
    return pyrealsense2


def _lens_of(given: Any) -> Lens:
    """From the SDK's `intrinsics`."""
    intrinsics = Intrinsics(given.fx, given.fy, given.ppx, given.ppy)
    size = given.width, given.height
    return checked_lens("The RealSense's colour camera", size, intrinsics, given.model.name, given.coeffs)


class RealSenseSource:
    """Starts at the first read, and once more if the camera drops out during one."""

    def __init__(
        self,
        settings: CameraSettings,
        pose: Callable[[], Floats | None] = lambda: None,
        recording: Path | None = None,
        devices: Callable[[], Iterable[Any]] | None = None,
        seconds: float = 5.0,
        mounting: Mounting | None = None,
    ) -> None:
        """`pose`, or else `mounting`, places the colour camera. `devices` replaces those plugged in."""
        self._sdk = load_sdk()
        self._settings = settings
        self._pose = pose
        self._mounting = mounting or Mounting()
        self._recording = recording
        self._context = self._sdk.context()
        self._devices = devices or self._context.query_devices
        self._seconds = seconds
        self._align = self._sdk.align(self._sdk.stream.color)
        self._pipeline: Any = None
        self._metres_per_unit = 0.0

    def read(self) -> Frame:
        was_running = self._pipeline is not None
        try:
            return self._read()
        except RuntimeError as error:
            self.close()
            if not was_running:
                fix = "Give a recording of the SDK, with colour and depth." if self._recording else _FIX
                raise CameraError(
                    f"{self._recording or 'The RealSense'} gives no frames: {error}. {fix}"
                ) from error
            log.warning("The camera dropped out (%s). Connecting again.", error)
            return self.read()

    def close(self) -> None:
        if self._pipeline is not None:
            with suppress(RuntimeError):
                self._pipeline.stop()
        self._pipeline = None

    def _read(self) -> Frame:
        if self._pipeline is None:
            self._start()
        # The SDK's queue holds a frame from before the arm moved away.
        self._pipeline.poll_for_frames()
        self._next()
        aligned = self._align.process(self._next())
        color, depth = aligned.get_color_frame(), aligned.get_depth_frame()
        lens = _lens_of(color.profile.as_video_stream_profile().intrinsics)
        pinhole = pinhole_of(lens)
        pixels = np.array(color.get_data())
        if color.profile.format() == self._sdk.format.bgr8:
            pixels = np.ascontiguousarray(pixels[..., ::-1])
        units = np.asarray(depth.get_data())
        metres = np.where(units > 0, units * np.float32(self._metres_per_unit), np.float32("nan"))
        # The SDK aligns depth to the colour image as the lens bends it.
        frame = Frame(
            undistort_color(pixels, lens, pinhole),
            undistort_depth(metres, lens, pinhole),
            pinhole,
            self._pose(),
            time.time_ns(),
            pose_origin=str(self._settings.calibration or Frame.pose_origin),
        )
        return self._mounting.place(frame, str(self._recording or "The RealSense"))

    def _start(self) -> None:
        sdk, settings = self._sdk, self._settings
        config, pipeline = sdk.config(), sdk.pipeline(self._context)
        if self._recording:
            config.enable_device_from_file(str(self._recording))
        else:
            pipeline.set_device(self._device())
            config.enable_stream(
                sdk.stream.color, settings.width, settings.height, sdk.format.rgb8, settings.rate
            )
            config.enable_stream(sdk.stream.depth, sdk.format.z16, settings.rate)
        device = pipeline.start(config).get_device()
        self._pipeline = pipeline
        sensor = next(s for s in device.query_sensors() if s.supports(sdk.option.depth_units))
        self._metres_per_unit = sensor.get_option(sdk.option.depth_units)
        for _ in range(0 if self._recording else _WARM_UP_FRAMES):
            self._next()

    def _device(self) -> Any:
        """A camera that has just dropped out takes a moment to come back."""
        wanted, end = self._settings.serial, time.monotonic() + self._seconds
        while True:
            found = {
                device.get_info(self._sdk.camera_info.serial_number): device for device in self._devices()
            }
            if len(found) > 1 and not wanted:
                raise CameraError(f"There are several cameras: {', '.join(found)}. Set camera.serial.")
            if found and (not wanted or wanted in found):
                return found[wanted or next(iter(found))]
            if time.monotonic() > end:
                raise RuntimeError(f"only {', '.join(found)} is connected" if found else "none is connected")
            checkpoint()
            time.sleep(_POLL_MILLISECONDS / 1000)

    def _next(self) -> Any:
        end, cause = time.monotonic() + self._seconds, f"none came within {self._seconds:g} s"
        while time.monotonic() < end:
            checkpoint()
            arrived, frames = self._pipeline.try_wait_for_frames(_POLL_MILLISECONDS)
            if arrived and (color := frames.get_color_frame()) and (depth := frames.get_depth_frame()):
                if abs(color.timestamp - depth.timestamp) <= _MAX_SKEW_MILLISECONDS:
                    return frames
                cause = f"the {'colour' if color.timestamp < depth.timestamp else 'depth'} stream lags behind"
        raise RuntimeError(cause)
