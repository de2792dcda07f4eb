import os
import pty

import pytest

from clamp_bringup.chat.lines import Lines
from clamp_core.errors import CanceledError
from tests.support import eventually


class Keyboard:
    """Each `type` arrives by itself, and has been read when it returns."""

    def __init__(self, at_terminal=False):
        self.writer, self.reader = pty.openpty() if at_terminal else reversed(os.pipe())
        self.lines = Lines(self.reader)
        self.stops = []
        self.lines.on_stop = lambda: self.stops.append(True)

    def type(self, data):
        arrivals = self.lines._arrivals
        os.write(self.writer, data)
        eventually(lambda: self.lines._arrivals > arrivals)

    def rest(self):
        os.close(self.writer)
        lines = list(iter(self.lines.take, None))
        os.close(self.reader)
        return lines


def test_a_script_is_taken_in_turn_whatever_its_line_ends():
    keyboard = Keyboard()
    keyboard.type(b"\xef\xbb\xbfpick it up\r\n\r\nstop\ncaf\xe9\nthe en")
    keyboard.type(b"d")
    assert [line.text for line in keyboard.rest()] == ["pick it up", "stop", "caf\ufffd", "the end"]
    assert not keyboard.stops


@pytest.mark.parametrize("stop", [b"stop\n", b"no wait, the blue one\n"])
def test_a_later_stop_overtakes_and_drops_what_came_before_it(stop):
    keyboard = Keyboard()
    keyboard.type(b"first\nsecond\n")
    keyboard.lines.take()
    keyboard.type(stop + b"third\n")
    with pytest.raises(CanceledError):
        keyboard.lines.check()
    assert keyboard.stops == [True]
    assert [(line.is_obeyed, line.dropped) for line in keyboard.rest()] == [(True, ("second",)), (False, ())]
    keyboard.lines.check()


def test_a_no_to_a_question_is_no_stop():
    keyboard = Keyboard()
    keyboard.type(b"tidy up\n")
    keyboard.lines.take()
    keyboard.lines.finish()
    keyboard.type(b"no\n")
    assert [(line.text, line.is_obeyed) for line in keyboard.rest()] == [("no", False)]


@pytest.mark.parametrize(
    ("typed", "approved", "left"),
    [
        (b"Yes, please\n", True, []),
        (b"no\n", False, []),
        (b"yes, the blue one\n", False, ["yes, the blue one"]),
    ],
)
def test_only_a_plain_yes_approves(typed, approved, left):
    keyboard = Keyboard()
    keyboard.type(b"task\n")
    keyboard.lines.take()
    with keyboard.lines.approval() as answer:
        assert answer() is None
        keyboard.type(typed)
        assert answer() is approved
    assert [line.text for line in keyboard.rest()] == left


def test_at_a_terminal_a_yes_typed_ahead_approves_nothing():
    keyboard = Keyboard(at_terminal=True)
    keyboard.type(b"task\n")
    keyboard.lines.take()
    keyboard.type(b"yes\n")
    with keyboard.lines.approval() as answer:
        assert answer() is None
        keyboard.type(b"yes\n")
        assert answer() is True
        keyboard.rest()
        assert answer() is False
