import threading

import pytest

from clamp_core.errors import DeadlineError
from clamp_core.interrupt import interrupted_by
from clamp_core.models.passes import two_at_a_time


def test_passes_overlap_and_their_outputs_keep_their_order():
    both_running = threading.Barrier(2, timeout=30)

    def square(number):
        both_running.wait()
        return number**2

    assert two_at_a_time(square, range(6)) == [0, 1, 4, 9, 16, 25]


def test_an_interruption_drops_the_passes_that_have_not_begun():
    begun = []

    def slow(number):
        begun.append(number)
        threading.Event().wait(0.05)

    def out_of_time():
        raise DeadlineError("Out of time.")

    with interrupted_by(out_of_time), pytest.raises(DeadlineError):
        two_at_a_time(slow, range(1000))
    assert len(begun) < 1000


def test_an_error_in_a_pass_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        two_at_a_time(lambda number: 1 / number, [1, 0, 2])
