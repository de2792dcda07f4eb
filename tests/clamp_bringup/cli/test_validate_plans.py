"""`clamp validate` on plans in the layouts of other planners, and on steps that share a time."""

import pytest

DOMAIN = """(define (domain bakery) (:types tray)
  (:predicates (filled ?t - tray) (baked ?t - tray) (hot) (lit) (door-free) (ready))
  (:derived (ready) (hot))
  (:action heat :effect (hot))
  (:action cool :effect (not (hot)))
  (:action light :effect (lit))
  (:action fill :parameters (?t - tray) :effect (filled ?t))
  (:action peek :parameters (?t - tray) :effect (and (not (door-free)) (door-free)))
  (:action dry :parameters (?t - tray) :effect (when (hot) (not (filled ?t))))
  (:action bake :parameters (?t - tray) :precondition (and (filled ?t) (ready)) :effect (baked ?t)))"""
PROBLEM = "(define (problem p) (:objects a b - tray) (:init (door-free)) (:goal (baked a)))"

TIMED = "0.000: (heat)  [0.001]\n0.000: (fill a)  [0.001]\n0.001: (bake a)  [0.001]\n"
COSTED = "heat  (1)\nfill a (1)\nbake a (1)\n"
LOGS = {
    "popf": "Number of literals: 5\n\x1b[01;34mNo analytic limits found\x1b[00m\n"
    f"b (2.000 | 0.000)b (1.000 | 0.000);;;; Solution Found\n; States evaluated: 4\n; Time 0.00\n{TIMED}",
    "optic": f"b (1.000 | 0.000)(G)\n; Plan found with metric 0.001\n; Time 0.00\n{TIMED}\n"
    " * All goal deadlines now no later than 0.001\n\nResorting to best-first search\n"
    "(G)\nProblem Unsolvable\n",
    "ff": "Cueing down from goal distance:    3 into depth [1]\n       2      [1]\n       0\n\n"
    "ff: found legal plan as follows\n\nstep    0: HEAT\n        1: FILL A\n        2: BAKE A\n"
    "        3: REACH-GOAL\nplan cost: 3.000000\n\ntime spent:    0.00 seconds instantiating 9 easy\n"
    "               0.00 seconds total time\n",
    "lpg": " solution found:\n\nPlan computed:\n   Time: (ACTION) [action Duration; action Cost]\n"
    " 0.0000: (HEAT) [D:1.00; C:1.00]\n 0.0000: (FILL A) [D:1.00; C:1.00]\n"
    " 1.0000: (BAKE A) [D:1.00; C:1.00]\n\nSolution number: 1\nActions:         3\n",
    "lpg file": "\n; Version LPG-td-1.4\n; Seed 1\n\n0:   (HEAT) [1]\n0:   (FILL A) [1]\n1:   (BAKE A) [1]\n",
    "fast downward": "[t=0.01s, 9 KB] Solution found!\n[t=0.01s, 9 KB] Actual search time: 0.0s\n"
    f"{COSTED}[t=0.01s, 9 KB] Plan length: 3 step(s).\nSolution found.\nsearch exit code: 0\n",
    "fast downward file": "(heat )\n(fill a)\n(bake a)\n; cost = 3 (unit cost)\n",
    "enhsp": "h(n)=1.0\nProblem Solved\n\nFound Plan:\n0.0: (heat)\n1.0: (fill a)\n2.0: (bake a)\n"
    "\nPlan-Length:3\nMetric (Search):3.0\n",
    "tfd": f"Solution found!\n\nFound new plan:\n{TIMED}Solution with original makespan 1 found\n",
    "plansys2": "> get plan\nplan: \n"
    "0:\t(heat)\t[0.001]\n0:\t(fill a)\t[0.001]\n0.001:\t(bake a)\t[0.001]\n> ",
    "unified-planning": "status: SOLVED_SATISFICING\nengine: Tamer\nplan: SequentialPlan:\n"
    "    heat\n    fill(a)\n    bake(a)\n",
    "unified-planning, timed": "TimeTriggeredPlan:\n"
    "    0.0: heat\n    0.0: fill(a) [1.0]\n    1.1: bake(a)\n",
    "unified-planning, as a list": "SequentialPlan([heat, fill(a), bake(a)])",
    "a planner's comment, last": "(heat)\n(fill a)\n(bake a)\n; Plan found with metric 3\n",
    "a titled list": "Plan:\n1. (heat)\n1. (fill a)\n1. (bake a)\n",
    "times out of order": "10: (bake a)\n9: (fill a)\n2: (heat)\n",
}


@pytest.fixture
def validate(clamp, tmp_path):
    def run(plan, **files):
        (tmp_path / "plan.txt").write_bytes(plan.encode())
        return clamp("validate", tmp_path / "plan.txt", domain=DOMAIN, problem=PROBLEM, **files)

    return run


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.upper().replace("[01;34M", "[m").replace("\n", "\r\n\r\n")]
)
@pytest.mark.parametrize("planner", LOGS)
def test_a_planners_output_is_read(validate, planner, saved):
    code, result = validate(saved(LOGS[planner]))
    assert (code, result.get("steps")) == (0, 3), result


@pytest.mark.parametrize("planner", LOGS)
def test_a_wrong_step_in_a_planners_output_is_found(validate, planner):
    code, result = validate(LOGS[planner].lower().replace("heat", "cool"))
    assert (code, result["failed_step"]) == (1, 3), result


@pytest.mark.parametrize(
    ("first", "last", "code"),
    [(TIMED, "0.000: (bake a)  [0.001]\n", 1), ("0.000: (bake a)  [0.001]\n", TIMED, 0)],
)
def test_of_several_plans_the_last_is_judged_and_that_is_said(validate, first, last, code):
    found, result = validate(f"; Plan found with metric 2\n{first}\nb (1 | 0)\n;;;; Solution Found\n{last}")
    assert found == code
    assert "holds 2 plans; this is the last" in result["message"]


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        (TIMED + "\n" + TIMED, "plan.txt:5: (heat) at time 0 is also on line 1"),
        ("(heat)\n; cost = 1 (unit cost)\n(fill a)\n(bake a)\n", "plan.txt:3: a second plan starts here"),
        ("1. (heat)\n2. (fill a)\n1. (bake a)\n", "plan.txt:3: the number 1 follows 2"),
        ("5: (heat)\n(fill a)\n2: (bake a)\n", "the order is not clear"),
        (
            f";;;; Solution Found\n{TIMED}x.002: (cool)\n0.003: (bake b)\n",
            "plan.txt:5: this line stands among",
        ),
        (f";;;; Solution Found\n{TIMED}0.002: (bake", "never closed"),
        (f";;;; Solution Found\n{TIMED}O.002: (cool)", "this line stands among"),
        ("Number of literals: 5\n;; Problem unsolvable!\n", "found no plan"),
        (
            "ff: parsing domain file\nff: goal can be simplified to FALSE. No plan will solve it\n",
            "found no plan",
        ),
        ("(heat)\n" * 100_001, "limit of 100000 steps"),
    ],
    ids=range(10),
)
def test_a_file_that_is_not_one_clear_plan_is_refused(validate, plan, said):
    code, result = validate(plan)
    assert code == 2
    assert said in result["message"]


def test_times_and_not_lines_give_the_order(validate):
    code, result = validate("0: (fill a)\n9: (heat)\n3: (bake a)\n")
    assert (code, result["failed_step"]) == (1, 2)
    assert "(bake a), cannot be done" in result["message"]


@pytest.mark.parametrize(
    ("before", "pair", "fact"),
    [
        ("(heat) (fill a)", ["(bake a)", "(cool)"], "(hot)"),
        ("(fill a)", ["(heat)", "(cool)"], "(hot)"),
        ("(fill a)", ["(dry b)", "(heat)"], "(hot)"),
        ("(fill a)", ["(peek a)", "(peek b)"], "(door-free)"),
    ],
)
def test_steps_that_interfere_cannot_share_a_time(validate, before, pair, fact):
    for first, second in (pair, reversed(pair)):
        code, result = validate(f"0: {before}\n1: {first}\n1.0: {second}\n2: (heat)\n3: (bake a)")
        assert code == 1
        assert f"both at time 1, but interfere over {fact}" in result["message"]


def test_a_step_cannot_use_what_another_gives_at_the_same_time(validate):
    code, result = validate("0: (heat)\n1: (fill a)\n1: (bake a)\n")
    assert code == 1
    assert "interfere over (filled a)" in result["message"]


def test_no_rule_may_rely_on_the_order_of_steps_with_one_time(validate):
    rule = "(sometime-before (filled a) (hot))"
    code, result = validate(TIMED, rules=rule)
    assert (code, result["broken_rules"]) == (1, [rule])
    assert validate(TIMED, rules="(sometime-before (baked a) (hot))")[0] == 0
