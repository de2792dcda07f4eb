from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from clamp_core import interrupt
from clamp_core.errors import DeadlineError
from clamp_core.interrupt import checkpoint, in_background, off_the_clock, time_limit, working_time


@pytest.fixture
def clock(monkeypatch):
    """Stands still until a test adds to `now`."""
    fake = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(interrupt, "time", SimpleNamespace(monotonic=lambda: fake.now))
    return fake


def load_model_for(seconds, clock):
    with off_the_clock():
        clock.now += seconds


def test_loading_a_model_does_not_count_against_the_limit(clock):
    def request():
        with time_limit(10):
            load_model_for(60, clock)
            clock.now += 9
            checkpoint()
            clock.now += 2
            with pytest.raises(DeadlineError, match="10 s"):
                checkpoint()

    in_background(request).result()


def test_one_threads_loading_does_not_extend_anothers_limit(clock):
    with time_limit(10):
        in_background(lambda: load_model_for(60, clock)).result()
        with pytest.raises(DeadlineError):
            checkpoint()


def test_two_threads_clocks_are_independent(clock):
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(load_model_for, 60, clock).result()
        second.submit(load_model_for, 5, clock).result()
        assert first.submit(working_time).result() == 1005
        assert second.submit(working_time).result() == 1060


def test_a_load_within_a_load_counts_once(clock):
    def request():
        with off_the_clock():
            clock.now += 1
            load_model_for(60, clock)
        return working_time()

    assert in_background(request).result() == 1000


def test_a_background_call_that_exits_does_not_leave_its_caller_waiting():
    from clamp_core.interrupt import in_background

    def leave():
        raise SystemExit

    assert isinstance(in_background(leave).exception(timeout=30), SystemExit)
