"""Installs other people's programs in a venv of their own, so that their pins cannot disturb ours."""

import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from clamp_core.errors import SetupError

CHECKOUT = Path(__file__).resolve().parent.parent


def install(venv: Path, requirements: Sequence[str]) -> Path:
    """Returns its site-packages. What is there already is not installed again."""
    venv = venv.resolve()
    stamp = venv / "installed.txt"
    done = stamp.read_text().split() if stamp.exists() else []
    if missing := [requirement for requirement in requirements if requirement not in done]:
        print(f"Installing {' '.join(missing)} in {venv}", file=sys.stderr)
        _step([sys.executable, "-m", "venv", venv], "Install Python's venv module (python3-venv).")
        (venv / "COLCON_IGNORE").touch()
        _step(
            [venv / "bin" / "python", "-m", "pip", "install", "--quiet", *missing],
            "Check the connection, and run the command again.",
        )
        stamp.write_text("\n".join([*done, *missing]))
    return Path(sysconfig.get_path("purelib", vars={"base": str(venv)}))


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2]


def _step(command: Sequence[str | Path], fix: str) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise SetupError(f"Cannot install the evaluator: {last_line(done.stdout)}\n{fix}")
