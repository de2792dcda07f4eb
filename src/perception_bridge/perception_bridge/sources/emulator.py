"""The camera of `clamp emulate`, and the fast detector that goes with it."""

import io
import time
from functools import partial
from typing import Any

import numpy as np
import urllib3

from clamp_core.cell.address import Address
from clamp_core.errors import CameraError, InputError
from clamp_core.frame import Frame, Intrinsics
from clamp_core.interrupt import awaited, in_background
from clamp_core.protocols import Detection, KnownLabel

_SECONDS = 20


class EmulatorCamera:
    """Both a `FrameSource` and a `Detector`. An address beyond this machine raises `InputError`."""

    def __init__(self, address: Address) -> None:
        if not address.is_loopback:
            raise InputError(f"The emulator's camera cannot guide the arm at {address}. Use the real camera.")
        self._url = f"http://{address.host}:{address.camera_port}/frame"
        self._arrays: Any = {}

    def read(self) -> Frame:
        try:
            request = partial(urllib3.request, "GET", self._url, timeout=_SECONDS, retries=False)
            response = awaited(in_background(request))
            arrays = np.load(io.BytesIO(response.data))
            self._arrays = arrays
            intrinsics = Intrinsics(*arrays["intrinsics"].tolist())
            return Frame(arrays["color"], arrays["depth"], intrinsics, arrays["pose"], time.time_ns())
        except (urllib3.exceptions.HTTPError, ValueError, KeyError, EOFError) as error:
            raise CameraError(f"No frame from {self._url}. Check that 'clamp emulate' is running.") from error

    def find(self, frame: Frame) -> list[Detection]:
        """The fast detector, for the frame last read: masks and names from the simulator's truth."""
        masks = self._arrays["masks"]
        labels = self._arrays["labels"].tolist()
        return [Detection(masks == n, partial(KnownLabel, label)) for n, label in enumerate(labels, start=1)]

    def close(self) -> None:
        self._arrays = {}
