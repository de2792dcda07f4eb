"""Prompts and evaluator output here are made up, in the official formats."""

import json
import re

import pytest

from benchmarks.eai import table
from benchmarks.eai.answers import FORMATS
from benchmarks.eai.evaluator import Verdict, read_action_log, read_subgoal_details
from benchmarks.eai.problem import DOMAIN, Problem
from benchmarks.eai.rows import Row
from clamp_core.errors import InputError
from clamp_planner.build import build_planner
from tests.support import NO_MODELS

THINGS = {
    "character.7": [],
    "kitchen.1": [],
    "flask.20": ["GRABBABLE", "RECIPIENT"],
    "locker.21": ["CAN_OPEN"],
    "radio.22": ["HAS_SWITCH", "HAS_PLUG", "LOOKABLE"],
    "bench.23": ["SITTABLE"],
    "elbow.24": ["BODY_PART"],
    "lamp.30": ["HAS_SWITCH"],
    "lamp.31": ["HAS_SWITCH"],
}


def action_prompt(state="", nodes="", edges="", actions=()):
    things = (f"{name.replace('.', ', id: ')}, properties: {traits}" for name, traits in THINGS.items())
    wanted = [line for verbs in actions for line in (verbs.replace("|", " or "), verbs)]
    return "\n".join(
        [
            *("The relevant objects in the scene are:", *things, "The current environment state is", state),
            *("Node goals are:", nodes, "Edge goals are:", edges, "Action goals are:"),
            "The following action(s) should be included:" if actions else "There is no action requirement.",
            *(*wanted, "-----", "Please output"),
        ]
    )


def subgoal_prompt(state, goals, actions="None"):
    things = (f"| {name} | Any | {traits} |" for name, traits in THINGS.items())
    return "\n".join(
        [
            *("Task category is Potter about", "## Relevant Objects in the Scene", *things),
            *("## Initial States", state, "## Goal States", goals, "[Actions Must Include]: in order"),
            *(actions, "", "## Necessity to Use Actions"),
        ]
    )


def answered(kind, prompt):
    form = FORMATS[kind]
    problem = Problem(task := form.read(prompt))
    result = build_planner(NO_MODELS, DOMAIN).plan(problem.request(form.banned))
    return result, form.write(task, problem, result.steps)


def steps_for(**sections):
    _, text = answered("action_sequencing", action_prompt(**sections))
    return [
        " ".join([verb, *json.loads(names)]) for verb, names in re.findall(r'"(\w+)": (\[[^\]]+\])', text)
    ]


def test_a_seated_agent_stands_up_and_opens_a_container_whose_state_is_untold():
    state = "character, states: ['SITTING']\n<flask> (20) is INSIDE to <locker> (21)"
    assert steps_for(state=state, edges="character is HOLDS_RH to flask", actions=["DRINK"]) == [
        "STANDUP",
        "WALK locker 21",
        "OPEN locker 21",
        "GRAB flask 20",
        "DRINK flask 20",
    ]


def test_required_actions_come_in_their_order_and_one_alternative_is_enough():
    verbs = [step.split()[0] for step in steps_for(actions=["SWITCHOFF", "READ|TYPE"])]
    assert verbs == ["WALK", "SWITCHON", "SWITCHOFF", "TYPE"]


def test_a_goal_that_names_only_a_class_is_met_for_each_of_its_things():
    steps = steps_for(state="lamp, states: ['OFF']", nodes="lamp is ON")
    assert {"SWITCHON lamp 30", "SWITCHON lamp 31"} <= set(steps)


def test_a_task_without_goals_still_gets_a_step():
    assert [step.split()[0] for step in steps_for()] == ["WALK"]


@pytest.mark.parametrize("goal", ["radio is DIRTY", "piano is ON"])
def test_a_goal_that_the_domain_cannot_say_is_not_dropped(goal):
    result, text = answered("action_sequencing", action_prompt(nodes=f"lamp is ON\n{goal}"))
    assert (result.status, text) == ("no_plan", "{}")


def test_subgoals_are_effects_and_required_actions_and_end_facing_what_they_must():
    goals = "ON(radio.22)\nFACING(character.7, radio.22)\nONTOP(character.7, bench.23)"
    _, text = answered("subgoal_decomposition", subgoal_prompt("PLUGGED_OUT(radio.22)", goals, "TOUCH"))
    answer = json.loads(text)
    lines = answer["output"]
    assert lines.index("PLUGGED_IN(radio.22)") < lines.index("ON(radio.22)")
    assert "ONTOP(character.7, bench.23)" in lines
    assert lines[-1] == "FACING(character.7, radio.22)"
    assert answer["actions_to_include"] == ["TOUCH"] and any(line.startswith("TOUCH(") for line in lines)


def test_a_body_part_is_reached_by_walking_to_something_else():
    _, text = answered("subgoal_decomposition", subgoal_prompt("None", "CLEAN(elbow.24)"))
    approach, washing = json.loads(text)["output"]
    assert approach.startswith("NEXT_TO") and "elbow" not in approach and washing.endswith("(elbow.24)")


def test_a_prompt_of_another_format_is_refused():
    with pytest.raises(InputError, match="lacks the sections"):
        FORMATS["subgoal_decomposition"].read(action_prompt())


def test_a_row_resumes_but_plans_a_changed_prompt_again(tmp_path):
    row, prompt = Row("action_sequencing", "none", "none", tmp_path), action_prompt(nodes="radio is ON")
    first = row.answers({"a": prompt})
    assert row.answers({"a": prompt}) == first
    assert "lamp" in row.answers({"a": action_prompt(nodes="lamp is ON")})["a"]["text"]


def test_the_log_gives_each_verdict_and_a_crash_fails_only_its_own_task():
    sections = {
        "a": "Executable!\nGoals all satisfied\nEVERYTHING SUCCEED!",
        "b": "Encounter error: ADDITIONAL_STEP\nEncounter error: MISSING_STEP\nGoals all satisfied",
        "c": "did not pass gold test",
        "d": "actions=[]",
        "e": "Executable!\nGoals all satisfied",
    }
    log = "".join(f"Task is X, file_id is {name}\n{text}\n" for name, text in sections.items())
    assert read_action_log(log + "Program number: 4") == {
        "a": Verdict(True, True),
        "b": Verdict(False, False, "missing step", skipped_a_step=True),
        "c": Verdict(False, False, counted=False),
        "d": Verdict(False, True, "same as the reference plan, so not scored"),
        "e": Verdict(False, True, "goal not met"),
    }
    crashed = read_action_log(log)
    assert crashed["a"].success and crashed["e"] == Verdict(False, False, "crashes the evaluator")


def test_subgoal_verdicts_leave_out_what_was_not_reached():
    infos = {
        "a": ("Correct", True),
        "b": ("Runtime", False, [{"error_info": {"error_type": ["AFFORDANCE_ERROR"]}}]),
        "c": ("GoalUnreachable", True),
    }
    details = {name: {"info": str(info)} for name, info in infos.items()} | {"d": {"info": None}}
    assert read_subgoal_details(details) == {
        "a": Verdict(True, True),
        "b": Verdict(False, False, "affordance error"),
        "c": Verdict(False, True, "goal not met"),
    }


def test_rates_are_by_half_and_averaged_over_seeds_and_skip_uncounted_tasks():
    good, missed = Verdict(True, True), Verdict(False, True, "goal not met")
    answer = {"status": "ok", "seconds": 1, "megabytes": 1}
    outcomes = [
        table.Outcome("a", False, answer, [good, good]),
        table.Outcome("b", True, answer, [good, missed]),
        table.Outcome("c", True, answer | {"status": "timeout"}, [Verdict(False, False, counted=False)] * 2),
    ]
    row = dict(zip(*table.scores({"row": outcomes}), strict=True))
    assert [row[half] for half in ("Development", "Held out", "All")] == [
        f"{rate} / 100.0" for rate in (100.0, 50.0, 75.0)
    ]
    assert (row["Tasks"], row["Guarantee lost"]) == ("2", "1 of 3")
    assert list(table.failures(outcomes))[1:] == [["goal not met, under some hash seeds", "0", "1", "b"]]
