import os
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

PROGRAM = """
import os, subprocess, sys
from tests.home import leave_real_home

leave_real_home()
writer = "import xarm.wrapper; from clamp_core.files import state_folder; state_folder('runs')"
subprocess.run([sys.executable, "-c", writer], check=True, capture_output=True)
print(os.environ["HF_HOME"], os.environ["HOME"], os.environ.get("ROS_LOG_DIR"), sep="\\n")
"""


def test_the_users_home_stays_empty_and_only_the_models_are_kept_there(tmp_path):
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": os.pathsep.join(sys.path),
        "HOME": str(tmp_path),
        "XDG_STATE_HOME": str(tmp_path / "state"),
        "ROS_LOG_DIR": str(tmp_path / "logs"),
    }
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, env=environment, text=True)
    models, temporary_home, ros_logs = printed.splitlines()
    assert list(tmp_path.iterdir()) == []
    assert (models, ros_logs) == (str(tmp_path / ".cache" / "huggingface"), "None")
    assert not Path(temporary_home).exists()
