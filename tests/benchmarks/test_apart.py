import os
from functools import partial

import pytest

from benchmarks.eai.apart import apart
from clamp_core.errors import SetupError


def test_work_is_done_in_another_process():
    assert apart(os.getppid) == os.getpid()


def test_a_process_that_dies_is_reported():
    with pytest.raises(SetupError, match="died"):
        apart(partial(os._exit, 1))
