import json
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from PIL.ImageSequence import Iterator

from clamp_core.cell.settings import RecordSettings
from clamp_core.frame import Frame, Intrinsics
from clamp_core.plan import PlanRequest
from clamp_executor.records.reading import read_run
from clamp_executor.records.writing import Record, Records
from clamp_executor.result import TaskResult
from perception_bridge.sources.folder import FolderSource
from tests.support import ROOT, entity, scene_of

STORED = ROOT / "tests" / "stored" / "run-1"
FRAME = Frame(np.zeros((24, 32, 3), np.uint8), np.full((24, 32), 0.5), Intrinsics(30, 30, 16, 12))
SCENE = replace(scene_of(entity("red_block")), image=FRAME.color, frame=FRAME)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "run"))


def test_a_record_of_format_1_opens_whole_and_says_why_it_replanned(clamp, stored):
    run, page = read_run(stored), Page(clamp("report", stored)[1]["report"])
    assert (run.unreadable, len(run.events)) == ([], len((stored / "events.jsonl").read_text().splitlines()))
    assert "Because the fingers closed without" in page.text
    assert "The goal is reached." in page.text
    assert "image" in page.tags
    assert all(link.startswith(("data:", "#")) for link in page.links)


def test_the_demo_shows_each_path_in_its_report_and_each_step_in_its_film(clamp, tmp_path):
    result = clamp("demo", "--fast", "--out", tmp_path)[1]
    first, picked, placed = (e for e in read_run(Path(result["record"])).events if e.event == "look")
    apple = next(seen for seen in first.entities if seen.label == "apple")
    left, top, right, bottom = apple.box
    assert first.path == []
    assert np.linalg.norm(np.subtract(picked.path, apple.position), axis=1).min() < 0.03
    assert any(left < x < right and top < y < bottom for x, y in picked.path_pixels)
    travel = sum(np.linalg.norm(np.diff(look.path, axis=0), axis=1).sum() for look in (picked, placed))
    assert travel == pytest.approx(result["tool_travel"], rel=0.05)
    assert Page(clamp("report", result["record"])[1]["report"]).tags.count("polyline") == 2

    with Image.open(result["video"]) as film:
        bands = {frame.convert("L").crop((0, 400, *frame.size)).tobytes() for frame in Iterator(film)}
    assert len(bands) == len(["pick", "put-in", "the end"])


def test_a_record_cut_short_at_any_byte_opens(clamp, stored):
    journal = (stored / "events.jsonl").read_bytes()
    for length in (0, 1, len(journal) // 3, len(journal) - 3):
        (stored / "events.jsonl").write_bytes(journal[:length])
        assert "Unfinished" in Page(clamp("report", stored)[1]["report"]).text


def test_text_stays_text(clamp, tmp_path):
    text = "</title><script>alert(1)</script> {{ 7 * 7 }} ünï"
    record = Records(RecordSettings(), {"detector": text}).begin(PlanRequest(text))
    record.look(replace(SCENE, entities=(replace(SCENE.entities[0], name=text),)))
    page = Page(clamp("report")[1]["report"])
    assert ("script" in page.tags, page.text.count(text)) == (False, 5)
    assert FolderSource(record.folder / "frames" / "0001").read().depth[0, 0] == 0.5


def test_what_is_no_record_is_named(clamp, stored, tmp_path):
    assert "There are no runs" in clamp("report")[1]["message"]
    assert "has no run.json" in clamp("report", tmp_path)[1]["message"]
    assert "never overwritten" in clamp("report", stored, "--out", stored / "run.json")[1]["message"]
    (stored / "events.jsonl").unlink()
    for text, cause in ((json.dumps({"version": 2}), "Upgrade CLAMP"), ("{", "is damaged")):
        (stored / "run.json").write_text(text)
        code, result = clamp("report", stored)
        assert (code, cause in result["message"]) == (2, True)


def test_a_filling_disk_is_announced_and_nothing_is_deleted(tmp_path, caplog, monkeypatch):
    records = Records(RecordSettings(folder=tmp_path, warn_gigabytes=1e-7), {})
    (first := records.begin(PlanRequest())).look(SCENE)
    assert "Delete those" not in caplog.text
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    (second := records.begin(PlanRequest())).look(SCENE)
    assert ("Delete those" in caplog.text, "nearly full" in caplog.text) == (True, True)
    assert [(record.folder / "frames").exists() for record in (first, second)] == [True, False]
    assert len(read_run(second.folder).events) == 1


def test_the_simulators_objection_replaces_a_claim_of_success(clamp, stored):
    assert "Done." in Page(clamp("report", stored)[1]["report"]).text
    Record(stored).score("the load slipped out", "It is not so.")
    text = Page(clamp("report", stored)[1]["report"]).text
    assert ("Done." in text, "Failed. It is not so." in text, "the load slipped out" in text) == (
        False,
        True,
        True,
    )


def test_a_byte_that_is_no_text_damages_nothing():
    record = Records(RecordSettings(), {}).begin(PlanRequest("caf\udce9"))
    record.end(TaskResult(status="refused", message="Nothing matches 'caf\udce9'."))
    assert [event.message for event in read_run(record.folder).events] == ["Nothing matches 'caf?'."]
