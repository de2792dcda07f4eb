"""Starts nodes as processes where there is no `ros2 launch`, as with the ROS wheels."""

from __future__ import annotations

import ctypes
import json
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_package_share_directory

from clamp_core.errors import SetupError

PACKAGES = {
    "sim": "clamp_sim",
    "bag": "perception_bridge",
    "perception": "perception_bridge",
    "planner": "clamp_planner",
    "world": "clamp_planner",
    "executor": "clamp_executor",
}
_PR_SET_PDEATHSIG = 1
_EXIT_WAIT = 8


class Stack:
    """Nodes that run until `close`, with the parameters of `params_file` in config/."""

    def __init__(self, namespace: str = "", params_file: str = "sim.yaml") -> None:
        self._namespace = namespace
        self._params = Path(get_package_share_directory("clamp_bringup"), "config", params_file)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Stack:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, node: str, parameters: Mapping[str, object] | None = None) -> None:
        """Starts one of `PACKAGES`' nodes, with `parameters` over those of the file, and returns at once."""
        package = PACKAGES[node]
        command = [str(Path(get_package_prefix(package), "lib", package, f"{node}_node")), "--ros-args"]
        command += ["--params-file", str(self._params)]
        for rule in (f"__ns:=/{self._namespace.strip('/')}", "/tf:=tf", "/tf_static:=tf_static"):
            command += ["-r", rule]
        for name, value in (parameters or {}).items():
            # JSON is YAML, and keeps a text that looks like a number a text.
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        prctl = ctypes.CDLL(None).prctl
        # Its own session keeps Ctrl-C for us, to stop the task first; the kernel ends it if we are killed.
        self.processes[node] = subprocess.Popen(
            command,
            stdout=sys.__stderr__,
            start_new_session=True,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
        )

    def require_running(self) -> None:
        for node, process in self.processes.items():
            if process.poll() is not None:
                raise SetupError(
                    f"The {node} node exited with status {process.returncode}. See its message above."
                )

    def close(self) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(_EXIT_WAIT)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
