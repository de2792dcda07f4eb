import logging
import signal

import pytest

from clamp_core.program import let_idle_threads_sleep
from tests.home import leave_real_home

leave_real_home()
let_idle_threads_sleep()
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def make_cell():
    from clamp_sim.build import build_cell

    cells = []

    def make(placements, fittings=()):
        cells.append(build_cell(placements, fittings=fittings))
        return cells[-1]

    yield make
    for cell in cells:
        cell.camera.view.close()


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(autouse=True)
def logging_enabled():
    """Some benchmarks turn logging off for their whole process, which would blind later tests."""
    logging.disable(logging.NOTSET)


@pytest.fixture
def emulator(tmp_path):
    from tests.emulated import Emulated

    with Emulated(tmp_path) as running:
        yield running
