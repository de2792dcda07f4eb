"""No Molmo weights run here: a loopback server stands in, and the real classes load tiny random weights."""

import base64
import io
import json
import logging
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.errors import SetupError
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.build import build_perceiver
from perception_bridge.detect.molmo import LocalMolmo, ServedMolmo, require_true_aim
from perception_bridge.detect.points import points_in


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ('<point x="61.5" y=" 40.4 " alt="mug">mug</point>', [(0.615, 0.404)]),
        (
            'Counting <points x1="21.0" y1="76.5" x2="69.5" y2="137.9" alt="a">a</points> shows 2.',
            [(0.21, 0.765)],
        ),
        ('<points coords="1 1 990 080">mug</points>', [(0.99, 0.08)]),
        ('<points coords="1 1 900 400 2 911 800\t2 3 100 100">mugs</points>', [(0.9, 0.4), (0.911, 0.8)]),
        ("There are none.", []),
        ("This isn't in the image.", []),
    ],
)
def test_each_form_of_reply(text, points):
    np.testing.assert_allclose(points_in(text), points)


def test_points_in_special_tokens_are_not_guessed_at():
    with pytest.raises(SetupError, match="special tokens"):
        points_in('<points coords="<POINT_12><POINT_3><POINT_7>1">mug</points>')


def middle_of(pixels, channel):
    others = np.delete(pixels, channel, axis=2).max(axis=2)
    rows, columns = np.nonzero(pixels[..., channel] > 2.0 * others + 40)
    return [(np.median(columns) / pixels.shape[1], np.median(rows) / pixels.shape[0])] if len(rows) else []


def by_colour(pixels, question):
    """Red is a tomato and blue a brick. It also points at bare table, and at the brick for a kiwi."""
    red, blue = middle_of(pixels, 0), middle_of(pixels, 2)
    name = "tomato" if red else "brick"
    if not question.startswith("Point"):
        return f"A {name}." if question.startswith("What") else "Yes." if name in question else "No."
    points = [*red, *blue, (0.7, 0.5)] if "each" in question else blue if "kiwi" in question else red
    coordinates = " ".join(f"{n} {1000 * x:03.0f} {1000 * y:03.0f}" for n, (x, y) in enumerate(points, 1))
    return f'<points coords="1 {coordinates}">it</points>'


@contextmanager
def serving(reply):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send({"version": "0.7.3"} if self.path == "/version" else {"data": [{"id": "molmo"}]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            picture, text = body["messages"][0]["content"]
            image = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1])))
            self.send({"choices": [{"message": {"content": reply(np.array(image), text["text"])}}]})

        def send(self, body):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_server_that_points_wrongly_is_caught_and_its_version_recorded(caplog):
    wrong = serving(lambda *_: '<point x="50.0" y="50.0" alt="it">it</point>')
    with (
        wrong as url,
        caplog.at_level(logging.INFO, "perception_bridge"),
        pytest.raises(SetupError, match="another version"),
    ):
        require_true_aim(ServedMolmo(url))
    assert "server version 0.7.3" in caplog.text


@pytest.mark.models
def test_points_that_depth_vouches_for_become_entities(make_cell):
    cell = make_cell(
        [Placement("a", objects.apple("red"), 0.45, -0.1), Placement("b", objects.block("blue"), 0.5, 0.1)]
    )
    with serving(by_colour) as url:
        scene = build_perceiver(cell.camera, Models(pointer=url), Workspace()).perceive(["tomato", "kiwi"])
    assert {e.name: e.phrases for e in scene.entities} == {"red_tomato": ("tomato",), "blue_brick": ()}
    assert scene.entity("blue_brick").position[:2] == pytest.approx((0.5, 0.1), abs=0.01)


def test_remote_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "molmo", "auto_map": {"AutoConfig": "own.Config"}}')
    with pytest.raises(SetupError, match="serve it with vLLM"):
        LocalMolmo(str(tmp_path), "cpu").ask(Image.new("RGB", (8, 8)), "Point to it.")
