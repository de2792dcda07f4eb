"""`clamp chat` as a process, in the simulator and on the emulator."""

import json
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from clamp_bringup.hardware import mailbox
from tests.emulated import CLAMP, TASK, Emulated
from tests.support import eventually

_PATIENCE = 120


def script(options, *lines):
    """The JSON object for piped lines."""
    command = [CLAMP, "chat", "--fast", "--json", *map(str, options)]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, timeout=_PATIENCE)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Talk:
    """Types a line at a time, and reads what is printed."""

    def __init__(self, process):
        self.process = process

    def say(self, line):
        print(line, file=self.process.stdin, flush=True)

    def until(self, text):
        read = ""
        for line in self.process.stdout:
            read += line
            if text in line:
                return read
        pytest.fail(f"'{text}' was never printed:\n{read}")


@contextmanager
def talking(*options):
    command = [CLAMP, "chat", "--fast", *map(str, options)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        # A line that never comes would be waited for without end.
        watchdog = threading.Timer(_PATIENCE, process.kill)
        watchdog.start()
        try:
            talk = Talk(process)
            talk.until("Ready.")
            yield talk
        finally:
            watchdog.cancel()
            process.kill()


def test_a_stop_ends_a_simulated_task_and_the_next_finishes_it():
    with talking() as talk:
        talk.say(f"{TASK}\nput the orange in the bowl")
        talk.until("Doing (pick")
        talk.say("stop")
        assert "I was told to stop." in talk.until("not begun: put the orange in the bowl")
        talk.say(f"why did you stop\n{TASK}\nwhat is in the bowl\nquit\n{TASK}")
        talk.until("It was not finished. I was told to stop.")
        talk.until("The goal is reached.")
        talk.until("The red apple is in the yellow bowl.")
        assert "Planning" not in talk.until("The conversation has ended.")
        assert talk.process.wait(60) == 0


def test_on_an_arm_nothing_moves_without_a_yes_and_a_stop_needs_no_reset(tmp_path, clamp):
    with Emulated(tmp_path, speed=3) as emulator, talking("--config", emulator.config) as talk:
        talk.say("stop\nwhere is the apple")
        talk.until("The red apple is on the table")
        talk.say(TASK)
        talk.until("or type yes")
        talk.say("what are you holding")
        assert "The plan was rejected." in talk.until("I am holding nothing.")
        assert not {"move", "grip", "stop"} & set(emulator.wire())

        talk.say(TASK)
        talk.until("or type yes")
        talk.say("yes")
        eventually(lambda: "move" in emulator.wire())
        talk.say("stop")
        talk.until("Stopped.")
        assert emulator.wire()[-1] == "stop"
        assert not emulator.status()["moving"]

        talk.say(TASK)
        talk.until("or type yes")
        assert clamp("approve", *mailbox.waiting())[0] == 0
        talk.until("The goal is reached.")
        assert "apple in bowl" in emulator.status()["relations"]


def test_a_halted_arm_says_why_and_is_reset_from_within(emulator):
    with talking("--config", emulator.config, "--no-approval") as talk:
        emulator.inject("collision", after=1)
        talk.say(f"{TASK}\n{TASK}\nwhy did that fail")
        said = talk.until("It was not finished.")
        assert said.count("The arm is halted") == 3
        assert "error 31" in said.splitlines()[-1]
        talk.say("clamp reset\nwhat did you just do")
        talk.until("I have been given no task yet.")

        moves = emulator.wire().count("move")
        talk.say(TASK)
        eventually(lambda: emulator.wire().count("move") > moves)
        talk.process.send_signal(signal.SIGINT)
        assert talk.process.wait(60) == 130
    assert emulator.wire()[-1] == "stop"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--task", "apple-bowl", "--robot-ip", "127.0.0.1:1"], "Give one."),
        (["--config", "cell.yaml"], "has no robot_ip"),
        (["--scene", "missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_options_are_told_before_any_line_is_read(tmp_path, options, advice):
    (tmp_path / "cell.yaml").write_text("limits: {speed: 0.1}\n")
    command = [CLAMP, "chat", "--fast", *options]
    done = subprocess.run(command, input=TASK, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


def test_a_whole_conversation_in_the_simulator(tmp_path, clamp):
    scene = tmp_path / "table.yaml"
    scene.write_text(
        "things:\n"
        "  lemon: {kind: lemon, at: [0.5, -0.15]}\n"
        "  block_1: {kind: block, color: red, at: [0.4, -0.05]}\n"
        "  block_2: {kind: block, color: blue, at: [0.55, 0.0]}\n"
        "  bowl: {kind: bowl, at: [0.45, 0.2]}\n"
    )
    expected = [
        ("can you put the block in the bowl?", "refused", []),
        ("the red one", "ok", ["(in red_block "]),
        ("now the lemon", "ok", ["(in yellow_lemon "]),
        ("put it back", "ok", ["(on-table yellow_lemon)"]),
        ("undo that", "ok", ["(in yellow_lemon "]),
        ("tidy up", "refused", ["(in blue_block "]),
        ("yes", "ok", ["(in blue_block "]),
    ]
    output = script(["--scene", scene], *(said for said, _, _ in expected), "how many things are in the bowl")
    *tasks, count = output["exchanges"]
    for task, (said, status, goal) in zip(tasks, expected, strict=True):
        assert (task["said"], task["status"], len(task["goal"])) == (said, status, len(goal)), task
        assert all(map(str.startswith, task["goal"], goal))
        assert (task["question"] is None) == (status == "ok") == bool(task["steps"])
    assert count["message"].startswith("I count 3.")
    assert {"lemon in bowl", "block_1 in bowl", "block_2 in bowl"} <= set(output["relations_in_simulator"])

    page = Path(clamp("report", tasks[1]["record"])[1]["report"]).read_text()
    assert "the red one" in page
    assert tasks[1]["understood"] in page
