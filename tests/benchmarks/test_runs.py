import pytest

from benchmarks import behavior, runs
from clamp_core.errors import InputError


def test_a_journal_survives_a_line_that_was_cut_short(tmp_path):
    path = tmp_path / "journal"
    runs.Journal(path).add("first", {"n": 1})
    runs.Journal(path).add("second", {"n": 2})
    path.write_bytes(path.read_bytes()[:-3])
    assert runs.Journal(path).once("second", lambda: {"n": 3}) == {"n": 3}
    assert [runs.Journal(path).once(key, dict) for key in ("first", "second")] == [{"n": 1}, {"n": 3}]


def test_a_sample_is_spread_out_and_never_repeats():
    assert runs.evenly(range(10), 3) == [0, 3, 6]
    assert runs.evenly(range(3), 10) == runs.evenly(range(3), None) == [0, 1, 2]


def test_bad_input_ends_with_its_message_alone(capsys, monkeypatch):
    def main():
        raise InputError("No such file. Check the path.")

    monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")
    with pytest.raises(SystemExit, match="2"):
        runs.run(main)
    assert capsys.readouterr().err == "No such file. Check the path.\n"


def test_a_plan_that_the_validator_rejects_is_not_counted_as_solved():
    valid = {"plan": ["(a)"], "valid": True, "status": "ok", "seconds": 1, "megabytes": 1}
    results = {"ours": {"p": valid, "q": valid | {"valid": False}}, "theirs": {"p": valid, "q": valid}}
    assert [row[:3] for row in behavior.totals(results)][1:] == [
        ["ours", "1 of 2", "1"],
        ["theirs", "2 of 2", "0"],
    ]
    assert list(behavior.unsolved(results))[1:] == [["q", "rejected", "solved"]]
