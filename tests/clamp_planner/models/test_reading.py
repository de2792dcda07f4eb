"""The reader's two calls: on a small local model, on a real llama-server, and on a stand-in for Ollama."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from clamp_core.errors import SetupError
from clamp_planner.build import build_reader
from tests.clamp_planner.models.test_served import SMALL_MODEL, gguf, key, llama  # noqa: F401

LEAD = "Is it a fruit?\n\npear: yes\nhammer: no\nplum: yes\nchair: no\n"
ANSWERS = ["yes", "no"]


@pytest.mark.models
def test_lines_scored_together_get_what_each_gets_alone():
    reader = build_reader(SMALL_MODEL)
    lines = ["apple:", "apple tree:", "a rusty old spanner:", "<|im_end|>:"]
    alone = np.concatenate([build_reader(SMALL_MODEL).shares(LEAD, [line], ANSWERS) for line in lines])
    np.testing.assert_allclose(reader.shares(LEAD, lines, ANSWERS), alone, atol=0.06)


@pytest.mark.models
def test_a_line_has_only_the_words_that_are_allowed():
    reader = build_reader(SMALL_MODEL)
    lead = "Copy each line.\n\nred hat: red hat\nold boot: old boot\n"
    assert (
        reader.finish_line(lead, "green teapot:", ["green", "teapot", "tea"], "green teapot")
        == "green teapot"
    )
    assert reader.finish_line(lead, "green teapot:", ["green", "cup"], "a b c") in ("green", "green cup")


@pytest.mark.models
def test_llama_server_gives_probabilities_through_the_chat_api(llama):  # noqa: F811
    shares = build_reader(llama).shares(LEAD, ["apple:", "spanner:"], ANSWERS)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@pytest.fixture
def ollama():
    """With the shapes of Ollama's openai/openai.go, in a version that reports no probabilities."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            models = [
                {"id": name, "object": "model", "created": 0, "owned_by": "library"} for name in server.names
            ]
            self.send(200, {"object": "list", "data": models or None})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.bodies.append(body)
            if server.is_strict and "reasoning_effort" in body:
                self.send(400, {"error": {"message": "unknown field", "type": "invalid_request_error"}})
                return
            message = {"role": "assistant", "content": server.says}
            self.send(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

        def send(self, status, reply):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.names, server.bodies, server.is_strict, server.says = ["qwen3:8b"], [], False, ""
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("says", "index"), [("Yes.", 0), ("<think>\nhm\n</think>\nyes", 0), ("no", 1), ("maybe", 1)]
)
def test_an_answer_in_words_counts_and_an_unclear_one_is_a_no(ollama, says, index):
    ollama.says = says
    assert build_reader(ollama.url).shares(LEAD, ["apple:"], ANSWERS)[0, index] > 0.99


def test_a_line_with_a_word_of_the_servers_own_counts_as_none(ollama):
    reader = build_reader(ollama.url)
    words = ["put", "the", "lime", "in", "jar"]
    ollama.says = "Put the lime in the jar"
    assert reader.finish_line(LEAD, "x:", words, "") == "put the lime in the jar"
    ollama.says = "put the lemon in the jar"
    assert reader.finish_line(LEAD, "x:", words, "") == ""


def test_a_server_that_rejects_the_optional_fields_is_asked_without_them(ollama):
    ollama.is_strict, ollama.says = True, "yes"
    assert build_reader(ollama.url).shares(LEAD, ["apple:", "pear:"], ANSWERS)[:, 0].min() > 0.99
    assert len(ollama.bodies) == 3


def test_one_of_several_models_must_be_named(ollama):
    ollama.names = ["qwen3:8b", "nomic-embed-text:latest"]
    with pytest.raises(SetupError, match="#NAME"):
        build_reader(ollama.url).load()
    build_reader(f"{ollama.url}#qwen3:8b").load()
    assert ollama.bodies[0]["model"] == "qwen3:8b"
    ollama.names = []
    with pytest.raises(SetupError, match="has no models"):
        build_reader(ollama.url).load()
