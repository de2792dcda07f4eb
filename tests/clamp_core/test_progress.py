import io
import logging
import os

import pytest

from clamp_core.interrupt import in_background
from clamp_core.progress import show_progress, with_progress, without_chatter

log = logging.getLogger("clamp_core.example")


@pytest.fixture
def shown():
    handler = logging.StreamHandler(io.StringIO())
    show_progress(handler)
    # Under pytest the root logger has handlers already, so this one is not installed.
    logging.getLogger().addHandler(handler)
    yield handler.stream
    logging.getLogger().removeHandler(handler)


def test_only_the_progress_of_the_thread_that_asks_is_hidden(shown):
    with without_chatter():
        log.info("hidden")
        log.warning("a warning")
        in_background(lambda: log.info("another request")).result()
        assert with_progress([1], "Inner").disable
    log.info("afterwards")
    assert shown.getvalue().splitlines() == ["a warning", "another request", "afterwards"]


def test_logging_that_the_program_turned_off_stays_off(shown):
    logging.disable(logging.WARNING)
    with without_chatter():
        pass
    log.warning("hidden")
    assert shown.getvalue() == ""


def test_showing_progress_leaves_the_environment_alone(monkeypatch):
    monkeypatch.delenv("OMP_WAIT_POLICY")
    before = dict(os.environ)
    show_progress(logging.NullHandler())
    assert dict(os.environ) == before
