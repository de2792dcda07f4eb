"""Runs load.py under an interpreter that has no site-packages."""

import json
import os
import subprocess
import sys
from pathlib import Path

import clamp_bringup

PACKAGE = Path(clamp_bringup.__file__).resolve().parent


def load(prefix, file_name, *arguments):
    folders = [str(folder) for folder in PACKAGE.parent.parent.iterdir()]
    # A sourced workspace's programs find their packages through this.
    if "PYTHONPATH" in os.environ:
        folders.append(os.environ["PYTHONPATH"])
    finished = subprocess.run(
        [sys.executable, "-S", Path(__file__).with_name("load.py"), prefix, file_name, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)
