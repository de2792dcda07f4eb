"""A real llama-server, and a stand-in for vLLM and for servers that misbehave. All on loopback."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import urllib3
from scipy.special import log_softmax

from clamp_core.config import Models
from clamp_core.errors import CanceledError, InputError, SetupError
from clamp_core.interrupt import interrupted_by
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_model, build_planner
from clamp_planner.models.protocol import Passage, Prompt
from tests.support import ROOT, eventually, lines, scene_of, tabletop_problem

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "s3cret"
NAMES = ["pen", "pen2", "<|im_end|>", "杯子"]
PROBLEM = tabletop_problem(
    f"{' '.join(NAMES)} - item jar - container",
    " ".join(f"(on-table {name})" for name in NAMES),
    " ".join(f"(in {name} jar)" for name in NAMES),
)


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("CLAMP_API_KEY", KEY)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def plan(url, **request):
    return build_planner(Models(planner=url, reader="none")).plan(PlanRequest(problem=PROBLEM, **request))


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    from tests.clamp_planner.models.gguf_file import write_gguf

    path = tmp_path_factory.mktemp("llama") / "model.gguf"
    write_gguf(SMALL_MODEL, path)
    return path


@contextmanager
def llama_server(folder, *arguments):
    program = shutil.which("llama-server") or shutil.which("llama-server", path=ROOT / ".llama" / "bin")
    if not program:
        pytest.skip("no llama-server; see 'make llama-server'")
    port, log = free_port(), folder / "log"
    options = f"--host 127.0.0.1 --port {port} --offline --threads 1 --parallel 1 --api-key {KEY}".split()
    with log.open("w") as output:
        # A router also offers whatever is in the user's cache.
        environment = os.environ | {"LLAMA_CACHE": str(folder / "cache")}
        server = subprocess.Popen(
            [program, *arguments, *options], stdout=output, stderr=output, env=environment
        )
    try:
        eventually(lambda: "listening on" in log.read_text() or server.poll() is not None)
        yield f"http://127.0.0.1:{port}"
    finally:
        # A router's children exit when their input closes.
        server.kill()
        server.wait()


@pytest.fixture(scope="module")
def llama(gguf):
    with llama_server(gguf.parent, "-m", gguf) as url:
        yield url


@pytest.mark.models
def test_llama_servers_router_serves_the_model_that_is_named_or_running(gguf, tmp_path):
    (models := tmp_path / "models").mkdir()
    for name in ("another", "small+fast"):
        (models / f"{name}.gguf").symlink_to(gguf)
    with llama_server(tmp_path, "--models-dir", models) as url:
        with pytest.raises(SetupError, match=r"several models: another, small\+fast.*#NAME"):
            plan(url)
        assert plan(f"{url}#small+fast").status == "ok"
        assert plan(url).status == "ok"
        listed = urllib3.request("GET", f"{url}/models", headers={"Authorization": f"Bearer {KEY}"}).json()
    assert [model["status"]["value"] for model in listed["data"]] == ["unloaded", "loaded"]


@pytest.mark.models
def test_llama_server_scores_as_the_same_weights_do_locally(llama):
    served, local = build_model(f"{llama}/v1/"), build_model(SMALL_MODEL)
    prompt, begun = Prompt("Name a fruit.", "Be brief.", (("Name a tool.", "hammer"),)), "An"
    assert (served.encode("(pick red_pen)\n"), served.end_token) == (
        local.encode("(pick red_pen)\n"),
        local.end_token,
    )
    candidates = [local.encode(word)[0] for word in (" apple", " orange", " axe", " the", ")")]
    theirs, ours = (log_softmax(m.answer(prompt).score(m.encode(begun), candidates)) for m in (served, local))
    np.testing.assert_allclose(theirs, ours, atol=0.5)
    passages = [Passage(local.encode(text), 1) for text in ("An apple.", "An orange tree", "An axe")]
    theirs, ours = (m.answer(prompt).likelihoods(passages) for m in (served, local))
    np.testing.assert_allclose(theirs, ours, atol=1.0)


@pytest.mark.models
def test_llama_server_gives_a_valid_plan_whatever_the_names_and_wants_its_key(llama, monkeypatch):
    result = plan(llama)
    assert (result.status, len(result.steps)) == ("ok", 8)
    assert result.stats.model_passes >= 3
    monkeypatch.setenv("CLAMP_API_KEY", "wrong")
    with pytest.raises(SetupError, match="Set CLAMP_API_KEY"):
        plan(llama)


def vllm(path, body):
    """Answers as vLLM's protocol classes say, for a model of bytes that likes the highest."""
    if path == "/v1/models":
        return 200, {"data": [{"id": "bytes", "owned_by": "vllm"}]}
    if path == "/tokenize":
        closing = [1] * (body.get("continue_final_message") is False)
        return 200, {"tokens": [*body.get("prompt", "chat").encode(), *closing]}
    if path == "/detokenize":
        return 200, {"prompt": bytes(body["tokens"]).decode()}
    if not (
        body["logprobs"] and body["return_tokens_as_token_ids"] and len(body["logprob_token_ids"]) <= 128
    ):
        return 400, {}
    scores = {f"token_id:{token}": token - 256.0 for token in body["logprob_token_ids"]}
    entries = [{"token": name, "logprob": score} for name, score in scores.items()]
    found = {"content": [{"top_logprobs": entries}]} if "chat" in path else {"top_logprobs": [scores]}
    return 200, {"choices": [{"logprobs": found}]}


@contextmanager
def serving(answer):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            requests.append((self.path, body, self.headers["Authorization"]))
            status, reply = answer(self.path, body)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.parametrize(("sees", "path"), [(True, "/v1/chat/completions"), (False, "/v1/completions")])
def test_the_vllm_protocol_with_and_without_vision(sees, path):
    scene = replace(scene_of(), image=np.zeros((8, 8, 3), np.uint8))
    with serving(lambda p, body: vllm(p, body) if sees or "chat" not in p else (400, {})) as (url, requests):
        result = plan(url, scene=scene)
    assert lines(result)[:4:2] == ["(pick pen2)", "(pick pen)"]
    assert [p for p, *_ in requests if "completions" in p][-1] == path
    assert {header for *_, header in requests} == {f"Bearer {KEY}"}
    assert "<|im_end|>" not in json.dumps(requests)


@pytest.mark.parametrize("image", [None, np.zeros((8, 8, 3), np.uint8)])
def test_a_vllm_that_ignores_the_chosen_tokens_is_told_the_least_version(image):
    def old_vllm(path, body):
        # It reports the token that it sampled, whatever else was asked for.
        return vllm(path, body | {"logprob_token_ids": [255]})

    with serving(old_vllm) as (url, _), pytest.raises(SetupError, match=r"vLLM 0\.26\.0 or later"):
        plan(url, scene=replace(scene_of(), image=image))


def test_a_model_of_a_router_is_picked_by_its_alias_and_named_when_its_properties_are_asked():
    entry = {"owned_by": "llamacpp", "status": {"value": "unloaded"}}
    replies = {
        "/v1/models": {"data": [entry | {"id": "other"}, entry | {"id": "org/m:Q4", "aliases": ["small"]}]},
        "/props": {"role": "router"},
        "/props?model=org%2Fm%3AQ4": {"eos_token": "</s>", "modalities": {"vision": False}},
        "/tokenize": {"tokens": [2]},
    }
    with serving(lambda path, _: (200, replies[path])) as (url, requests):
        assert build_model(f"{url}#small").end_token == 2
    assert requests[-1][1]["model"] == "org/m:Q4"


def test_a_served_model_chooses_between_rival_plans():
    goal = "(or (in pen aaa) (in pen zzz) (in pen bbb))"
    problem = tabletop_problem("pen - item aaa zzz bbb - container", "(on-table pen)", goal)
    with serving(vllm) as (url, _):
        result = build_planner(Models(planner=url, reader="none")).plan(PlanRequest(problem=problem))
    assert lines(result) == ["(pick pen)", "(put-in pen zzz)"]


def test_a_busy_server_is_retried():
    refusals = [(503, {}), (429, {})]
    with serving(lambda *request: refusals.pop() if refusals else vllm(*request)) as (url, _):
        assert plan(url).status == "ok"


@pytest.mark.parametrize(
    ("reply", "attempts", "said"),
    [
        ((503, {"error": f"bad key {KEY}"}), 4, r"status 503.*bad key \[key\]"),
        ((302, {}), 1, "status 302"),
        ((200, ["nonsense"]), 1, "is not what llama.cpp or vLLM sends"),
        ((200, {"data": [{"id": "m", "owned_by": "other"}]}), 1, "neither llama.cpp nor vLLM"),
    ],
)
def test_a_server_that_fails_gives_its_cause_and_no_plan(reply, attempts, said):
    with serving(lambda *_: reply) as (url, requests), pytest.raises(SetupError, match=said):
        plan(url)
    assert len(requests) == attempts


def test_a_missing_server_and_a_password_in_the_address():
    with pytest.raises(SetupError, match="Check that it is running"):
        plan(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="no password") as error:
        plan("http://me:hunter2@127.0.0.1:1")
    assert "hunter2" not in str(error.value)


def test_a_cancel_abandons_a_silent_server():
    release = threading.Event()
    with serving(lambda *_: (release.wait(), (200, {}))[1]) as (url, requests):

        def cancel_once_asked():
            if requests:
                raise CanceledError

        with interrupted_by(cancel_once_asked), pytest.raises(CanceledError):
            plan(url)
        release.set()
