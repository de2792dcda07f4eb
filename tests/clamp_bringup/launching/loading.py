"""Runs load.py under an interpreter that has the standard library and CLAMP's source, and no more."""

import json
import os
import subprocess
import sys
from pathlib import Path

import clamp_bringup

PACKAGE = Path(clamp_bringup.__file__).resolve().parent


def load(prefix, file_name, *arguments):
    sources = os.pathsep.join(str(folder) for folder in PACKAGE.parent.parent.iterdir())
    finished = subprocess.run(
        [sys.executable, "-S", Path(__file__).with_name("load.py"), prefix, file_name, *arguments],
        env=os.environ | {"PYTHONPATH": sources},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)
