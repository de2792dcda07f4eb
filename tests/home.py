"""Gives the tests, and every program that they start, a home folder that is thrown away."""

import atexit
import os
import shutil
import site
import tempfile
from pathlib import Path

# Mesa and others may look the user up in place of reading HOME, but they all honour these.
_XDG_FOLDERS = {
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
# If the user has set one of these, it may lead back into the real home.
_OVERRIDES = (
    "CUDA_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "MPLCONFIGDIR",
    "ROS_HOME",
    "ROS_LOG_DIR",
    "TORCH_HOME",
    "TRITON_CACHE_DIR",
)


def leave_real_home():
    """Call this before any library is imported: the xArm SDK, for one, makes a folder on import."""
    _keep_what_is_read()
    home = Path(tempfile.mkdtemp(prefix="clamp-home-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ["HOME"] = str(home)
    for variable, folder in _XDG_FOLDERS.items():
        (home / folder).mkdir(parents=True, exist_ok=True)
        os.environ[variable] = str(home / folder)
    for variable in _OVERRIDES:
        os.environ.pop(variable, None)


def _keep_what_is_read():
    """The downloaded models, the user's packages, pip's settings and the display's key stay in use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    os.environ.setdefault("PIP_CONFIG_FILE", str(config / "pip" / "pip.conf"))
    os.environ.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
