"""Cases modelled on public reports. Each folder has its command in `cmd`."""

import json
import shlex

import pytest

from clamp_bringup.cli.main import main
from tests.support import ROOT

CASES = ROOT.parent / "shared" / "cases"


@pytest.mark.parametrize(
    ("case", "code", "said", "unsaid"),
    [
        (
            "no-plan-blames-wrong-fact",
            1,
            "(brew kitchen) needs (at kitchen); (go hall kitchen) needs (charged)",
            "kettle",
        ),
        ("pddl-cost-named-otherwise", 0, "a plan of 5 steps", "numeric"),
        ("pddl-durative", 0, "a plan of 2 steps", "Did you mean"),
        ("pddl-object-only-in-problem", 0, "a plan of 5 steps", "Did you mean"),
        ("pddl-probabilistic", 2, "probabilistic effects are not supported", "Did you mean"),
        ("plan-popf-output", 0, "The plan is valid", "plans"),
        ("plan-times-out-of-order", 1, "(unload b1 box hall), cannot be done", "valid"),
    ],
)
def test_the_case_gives_its_expected_result(case, code, said, unsaid, monkeypatch, capsys):
    if not (CASES / case).is_dir():
        pytest.skip("no cases beside the checkout")
    monkeypatch.chdir(CASES / case)
    _, *words = shlex.split((CASES / case / "cmd").read_text())
    assert main([*words, "--json"]) == code
    message = json.loads(capsys.readouterr().out)["message"]
    assert said in message
    assert unsaid not in message
