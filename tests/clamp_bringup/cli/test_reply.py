"""`--reply`, and the question that it answers, in the commands that take one instruction."""

from pathlib import Path

from clamp_bringup.cli.main import main
from tests.support import tabletop_problem

WHICH = "put the block in the bowl"


def test_plan_asks_each_question_in_turn(clamp, capsys, tmp_path):
    problem = tmp_path / "problem.pddl"
    objects = "red_block blue_block - item big_bowl small_bowl - container"
    problem.write_text(tabletop_problem(objects, "(on-table red_block) (on-table blue_block)").text)
    plan = ["plan", WHICH, "--problem", str(problem), "--model", "none", "--reader", "none"]

    code, first = clamp(*plan)
    assert (code, first["status"], set(first["question"])) == (1, "refused", {"text", "options"})
    main(plan)
    printed = capsys.readouterr().out
    assert all(
        text in printed for text in ("--reply", first["question"]["text"], *first["question"]["options"])
    )

    assert clamp(*plan, "--reply", "the green one")[1]["question"] == first["question"]
    assert "big_bowl" in clamp(*plan, "--reply", "the blue one")[1]["question"]["options"]
    code, done = clamp(*plan, "--reply", "the blue one", "--reply", "small")
    assert (code, done["goal"], done["question"]) == (0, ["(in blue_block small_bowl)"], None)
    assert "blue block is in the small bowl" in done["understood"]
    assert "not used" not in done["message"]
    surplus = clamp(*plan, "--reply", "the blue one", "--reply", "small", "--reply", "yes")[1]
    assert "The reply 'yes' was not used" in surplus["message"]
    assert clamp(*plan, "--reply", " ")[0] == 2


def test_demo_moves_only_with_the_reply(clamp, tmp_path):
    demo = ["demo", WHICH, "--fast", "--out", tmp_path]
    code, asked = clamp(*demo)
    assert (code, asked["tool_travel"] < 0.01) == (1, True)
    assert "blue_block" in asked["question"]["options"]
    assert Path(asked["picture"]).parent == Path(asked["record"])
    code, done = clamp(*demo, "--reply", "the blue one")
    assert (code, done["goal"], done["question"]) == (0, ["(in blue_block yellow_bowl)"], None)


def test_run_takes_a_reply(emulator, clamp):
    run = ["run", WHICH, "--config", emulator.config, "--fast", "--no-approval"]
    code, done = clamp(*run, "--reply", "the blue one")
    assert (code, "blue block" in done["understood"]) == (0, True), done
    assert "blue_block in bowl" in emulator.status()["relations"]
