"""Loads MuJoCo, on first use, ready to render without a display."""

import importlib.util
import os
import sys
from functools import cache
from typing import Any

from clamp_core.errors import SetupError


def rendering_error(cause: Exception) -> SetupError:
    return SetupError(
        f"The simulator cannot render with MUJOCO_GL={os.environ.get('MUJOCO_GL', '')}: {cause}\n"
        "On Debian or Ubuntu, run: sudo apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri"
    )


@cache
def load_mujoco() -> Any:
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
    # CUDA builds of torch bring triton, whose LLVM crashes the process if Mesa's was loaded first.
    if importlib.util.find_spec("triton"):
        import triton  # noqa: F401
    try:
        import mujoco
    except (ImportError, AttributeError, OSError, RuntimeError) as error:
        raise rendering_error(error) from error
    return mujoco
