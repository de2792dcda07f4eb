import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from benchmarks import tables
from clamp_planner.planner import ConstrainedPlanner
from tests.clamp_bringup.cli.test_check import DOMAIN, PROBLEM
from tests.support import ROOT

NO_MODEL = ("--model", "none")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORED = ROOT / "tests" / "stored" / "guide-1.safetensors"


@pytest.fixture
def problems(tmp_path):
    (folder := tmp_path / "problems").mkdir()
    for seed in range(6):
        (folder / f"p{seed}.pddl").write_text(tables.placements(5, 2, seed))
    return folder


def test_a_guide_of_format_1_opens(clamp, problems):
    code, output = clamp("plan", "--problem", problems / "p0.pddl", "--guide", STORED, *NO_MODEL)
    assert (code, len(output["plan"])) == (0, 4)


def test_training_resumes_where_it_was_interrupted(clamp, problems, tmp_path, monkeypatch):
    train = ("guide", "train", "--problems", problems, "--states", 8, *NO_MODEL, "--out")
    assert clamp(*train, tmp_path / "whole")[0] == 0
    calls, sample = [], ConstrainedPlanner.sample

    def interrupted_once(*arguments):
        calls.append(None)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return sample(*arguments)

    monkeypatch.setattr(ConstrainedPlanner, "sample", interrupted_once)
    assert clamp(*train, tmp_path / "resumed")[0] == 130
    with (tmp_path / "resumed.unfinished").open("a") as journal:
        journal.write('\n{"digest": "cut sho')
    code, output = clamp(*train, tmp_path / "resumed")
    assert (code, len(calls), output["held_out"] > output["held_out_before"]) == (0, 7, True)
    with safe_open(tmp_path / "whole", "numpy") as whole, safe_open(tmp_path / "resumed", "numpy") as resumed:
        np.testing.assert_array_equal(whole.get_tensor("emissions"), resumed.get_tensor("emissions"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["problems", "resumed", "whole"]
    assert "never overwritten" in clamp(*train, tmp_path / "whole")[1]["message"]


def test_own_plans_are_checked_and_then_learnt(clamp, problems, tmp_path):
    (plans := tmp_path / "plans").mkdir()
    for path in problems.iterdir():
        steps = clamp("plan", "--problem", path, *NO_MODEL)[1]["plan"]
        (plans / f"{path.stem}.plan").write_text(
            "\r\n".join(f"{n}: {s}" for n, s in enumerate(steps[2:] + steps[:2]))
        )
    train = ("guide", "train", "--problems", problems, "--plans", plans, "--out")
    assert clamp(*train, tmp_path / "guide")[1]["plans"] == 6
    guided = clamp("plan", "--problem", path, "--guide", tmp_path / "guide", *NO_MODEL)[1]["plan"]
    assert sorted(guided) == sorted(steps)
    (plans / "p0.2.txt").write_text("(pick bowl)")
    code, output = clamp(*train, tmp_path / "other")
    assert (code, "p0.2.txt is no plan for" in output["message"]) == (2, True)


def test_a_guide_for_another_domain_names_the_command_that_mends_it(clamp, tmp_path):
    plan = ("plan", "--goal", "(cut a)", *NO_MODEL, "--guide")
    code, output = clamp(*plan, STORED, domain=DOMAIN, problem=PROBLEM)
    assert (code, f"clamp guide adapt {STORED} --domain" in output["message"]) == (2, True)
    (folder := tmp_path / "shop").mkdir()
    (folder / "domain.pddl").write_text(DOMAIN)
    (folder / "p.pddl").write_text(PROBLEM.replace("(shiny a)", "(hot)"))
    adapt = ("guide", "adapt", STORED, "--problems", folder, *NO_MODEL, "--out")
    assert clamp(*adapt, STORED, domain=DOMAIN)[0] == 2
    assert clamp(*adapt, tmp_path / "new", domain=DOMAIN)[1]["kept"]
    assert clamp(*plan, tmp_path / "new", domain=DOMAIN, problem=PROBLEM)[1]["plan"] == ["(cut-part a)"]


@pytest.mark.parametrize(
    ("tensors", "header", "said"),
    [
        ({"start": np.full(8, np.nan)}, {}, "not numbers"),
        ({"transitions": np.eye(3)}, {}, "'transitions' is not a table"),
        ({}, {"alphabet": '{"kind": "runes"}'}, "header is malformed"),
        ({}, {"conditioned_on": '"m"'}, "lacks 'start_weights'"),
        ({}, {"format_version": "2"}, "Upgrade CLAMP"),
        (None, {}, "not a usable guide"),
    ],
)
def test_a_corrupt_guide_is_refused(clamp, problems, tmp_path, tensors, header, said):
    with safe_open(STORED, "numpy") as file:
        stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        save_file(stored | (tensors or {}), tmp_path / "bad", file.metadata() | header)
    if tensors is None:
        (tmp_path / "bad").write_bytes(STORED.read_bytes()[:-9])
    code, output = clamp("plan", "--problem", problems / "p0.pddl", "--guide", tmp_path / "bad", *NO_MODEL)
    assert (code, said in output["message"]) == (2, True), output


def test_explain_says_what_the_masks_removed(clamp):
    problem = tables.placements(5, 1).replace("(:goal", "(:constraints (always (not (touches bowl)))) (:goal")
    rules = "(always-within 1 (not (hand-empty)) (hand-empty))"
    held = problem.split("(on-table ")[1].split(")")[0]
    output = clamp(
        "plan", "--explain", "--goal", f"(on {held} plate)", *NO_MODEL, problem=problem, rules=rules
    )[1]
    removed = {option["text"]: option["removed"] for option in output["choices"][1]["options"]}
    assert removed.pop(f"(put-on {held} plate)") == ""
    assert "returns to an earlier state" in removed[f"(put-down {held})"]
    assert all(removed.values())


@pytest.mark.models
def test_a_token_guide_from_one_real_model_is_remapped_to_another_and_explained(clamp, problems, tmp_path):
    guide, moved = tmp_path / "guide", tmp_path / "moved"
    train = ("guide", "train", "--problems", problems, "--samples", 2, "--alphabet", "tokens")
    assert clamp(*train, "--model", SMALL_MODEL, "--out", guide)[0] == 0
    other = ("--model", "distilbert/distilgpt2")
    plan = ("plan", "--problem", problems / "p0.pddl", "--explain", *other, "--guide")
    assert f"clamp guide remap {guide} --model" in clamp(*plan, guide)[1]["message"]
    assert clamp("guide", "remap", guide, *other, "--out", moved)[1]["coverage"] == 1
    code, output = clamp(*plan, moved, rules="(always (not (holding bowl)))")
    options = [option for choice in output["choices"] for option in choice["options"]]
    assert (code, len(output["plan"])) == (0, 4)
    assert any(option["guide"] for option in options)
    assert any("syntax" in option["removed"] for option in options)


@pytest.mark.models
def test_image_conditioning_is_trained_on_simulated_frames(clamp, tmp_path):
    assert clamp("guide", "scenes", "--count", 2, "--out", tmp_path / "scenes")[1]["written"] == 2
    train = ("guide", "train", "--problems", tmp_path / "scenes", "--samples", 2, "--image")
    code, output = clamp(*train, "--out", tmp_path / "guide")
    assert (code, output["held_out_with_image"] >= output["held_out"] - 1e-6) == (0, True)
    with safe_open(tmp_path / "guide", "numpy") as file:
        assert file.get_tensor("start_weights").shape == (64, 960)
