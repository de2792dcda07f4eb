import threading
import time
from concurrent.futures import ThreadPoolExecutor

import clamp_msgs.action
import clamp_msgs.srv
import pytest
import rclpy
from clamp_msgs.msg import Entity, EntitySet, ErrorCode, Plan, Relation, Step
from clamp_msgs.srv import GetPlan
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import DescribeParameters, ListParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor

from clamp_bringup.client import Client, PeerLostError
from clamp_core.ros.clients import ServiceCaller
from clamp_core.ros.qos import LATCHED
from tests.clamp_bringup.ros.running import NO_MODELS, Running
from tests.clamp_planner.binding.test_from_scene import BINDING, KITCHEN
from tests.clamp_planner.test_clocks import COURIER, errand, window
from tests.support import eventually, tabletop_problem

ITEMS = [f"item{i}" for i in range(20)]
INIT = " ".join(f"(on-table {name})" for name in ITEMS)
CROWDED = tabletop_problem(f"{' '.join(ITEMS)} - item jar - container", INIT).text
SMALL = tabletop_problem("pen - item jar - container", "(on-table pen)").text
# Ten things cannot each go on one of nine others. No proof here shows it, so the search runs until stopped.
ENDLESS = {
    "problem": CROWDED,
    "goal": " ".join(f"(or {' '.join(f'(on {top} {base})' for base in ITEMS[11:])})" for top in ITEMS[:10]),
}


def scene():
    message = EntitySet(entities=[Entity(name="red_apple"), Entity(name="blue_mug", kind=Entity.CONTAINER)])
    message.header.frame_id, message.entities[0].pose.position.x = "link_base", 0.4
    return message


def steps(answer):
    return [" ".join([step.action, *step.arguments]) for step in answer.plan.steps]


@pytest.fixture(scope="module")
def planner():
    running = Running({"planner": NO_MODELS}, "planner.yaml")
    running.client.wait_until_ready("planner", 60)
    yield running
    running.close()


def test_an_outside_node_calls_the_service_with_plain_rclpy(planner):
    context = rclpy.Context()
    rclpy.init(context=context)
    node = rclpy.create_node("outsider", namespace=planner.namespace, context=context)
    client = node.create_client(GetPlan, "planner/plan")
    assert client.wait_for_service(30)
    future = client.call_async(GetPlan.Request(instruction="put the apple in the mug", scene=scene()))
    rclpy.spin_until_future_complete(node, future, SingleThreadedExecutor(context=context), 30)
    answer = future.result()
    node.destroy_node()
    context.shutdown()
    assert (answer.error_code, answer.error_msg) == (GetPlan.Response.NONE, "")
    assert steps(answer) == ["pick red_apple", "put-in red_apple blue_mug"]
    assert Relation(kind="in", subject="red_apple", target="blue_mug") in answer.plan.steps[1].expected
    assert (answer.entities[0].pose.header.frame_id, answer.entities[0].pose.pose.position.x) == (
        "link_base",
        0.4,
    )
    assert steps(planner.client.plan(problem=answer.problem)) == steps(answer)


def test_a_request_brings_its_own_domain_history_and_bans(planner):
    kitchen = {"domain": KITCHEN, "binding": BINDING, "scene": scene()}
    first = planner.client.plan("put the apple in the mug", **kitchen)
    assert steps(first)[0] == "scrub blue_mug"
    assert (
        steps(planner.client.plan("put the apple in the mug", history=first.plan.steps[:1], **kitchen))
        == steps(first)[1:]
    )
    invented = planner.client.plan("put the apple in the mug", history=[Step(action="scrub")], **kitchen)
    assert invented.error_code == ErrorCode.INVALID_INPUT
    for ban in ("scrub", "(scrub blue_mug)"):
        assert (
            planner.client.plan("put the apple in the mug", banned_actions=[ban], **kitchen).error_code
            == ErrorCode.NO_PLAN
        )


@pytest.mark.parametrize(
    ("fields", "code", "said"),
    [
        ({"instruction": "put the key in the jar", "problem": SMALL}, ErrorCode.REFUSED, "the key"),
        ({"goal": "(open jar)", "problem": SMALL}, ErrorCode.NO_PLAN, "no plan"),
        ({"goal": "(in pen jarr)", "problem": SMALL}, ErrorCode.INVALID_INPUT, "Did you mean 'jar'"),
        (
            {"goal": "(in pen jar)", "problem": SMALL, "rules": "(always (open jar))"},
            ErrorCode.NO_PLAN,
            "(always (open jar))",
        ),
        (
            {"goal": "(in pen jar)", "problem": SMALL, "banned_actions": ["pik"]},
            ErrorCode.INVALID_INPUT,
            "'pick'",
        ),
        (
            {"instruction": "x", "scene": EntitySet(entities=[Entity(name="A (b")])},
            ErrorCode.INVALID_INPUT,
            "A (b",
        ),
        ({**ENDLESS, "timeout": 0.3}, ErrorCode.TIMEOUT, "0.3 s"),
    ],
)
def test_every_no_has_its_code_and_cause(planner, fields, code, said):
    answer = planner.client.plan(**fields)
    assert (answer.error_code, answer.plan.steps) == (code, [])
    assert said in answer.error_msg


def test_rules_outlive_a_callers_own_replan(planner):
    rules = "(sometime (in pen jar))"
    first = planner.client.plan(goal="(on-table pen)", problem=SMALL, rules=rules)
    assert ([step.action for step in first.plan.steps][:3], first.rules) == (
        ["pick", "put-in", "take-out"],
        [rules],
    )
    asked = {"goal": "(on-table pen)", "problem": SMALL, "rules": rules}
    again = planner.client.plan(history=first.plan.steps, **asked)
    assert (again.error_code, again.plan.steps) == (ErrorCode.NONE, [])
    assert not planner.client.validate(Plan(), **asked).valid
    assert planner.client.validate(Plan(), history=first.plan.steps, **asked).valid
    bare = planner.client.plan(history=[Step(action="pick", arguments=["pen"])], **asked)
    assert bare.error_code == ErrorCode.INVALID_INPUT


def test_with_no_problem_the_published_scene_is_used_while_it_is_recent(planner):
    def ask():
        return planner.client.plan("put the apple in the mug")

    assert ask().error_code == ErrorCode.NO_SCENE
    node, message = planner.client.node, scene()
    publisher = node.create_publisher(EntitySet, "perception/entities", LATCHED)
    publisher.publish(message)
    eventually(lambda: "s old" in ask().error_msg)
    message.header.stamp = node.get_clock().now().to_msg()
    publisher.publish(message)
    eventually(lambda: len(ask().plan.steps) == 2)


def test_validation_names_the_first_bad_step(planner):
    plan = Plan(steps=[Step(action="PICK", arguments=["pen"]), Step(action="pick", arguments=["pen"])])
    answer = planner.client.validate(plan, problem=SMALL)
    assert (answer.valid, answer.failed_step, answer.error_code) == (False, 2, ErrorCode.INVALID_PLAN)
    assert planner.client.validate(Plan(steps=plan.steps[:1]), problem=SMALL, goal="(holding pen)").valid


def test_twenty_requests_at_once_each_get_their_own_answer(planner):
    gate = threading.Barrier(len(ITEMS))

    def ask(item):
        gate.wait()
        return planner.client.plan(goal=f"(in {item} jar)", problem=CROWDED)

    with ThreadPoolExecutor(len(ITEMS)) as pool:
        assert list(map(steps, pool.map(ask, ITEMS))) == [
            [f"pick {item}", f"put-in {item} jar"] for item in ITEMS
        ]


def test_past_the_queue_requests_are_busy_and_cancel_frees_the_node(planner):
    feedback = []
    goals = [planner.client.start_plan(on_feedback=feedback.append, **ENDLESS) for _ in range(36)]
    eventually(
        lambda: (
            sum(goal.done for goal in goals) == 3 and {f.stage for f in feedback} == {"waiting", "planning"}
        )
    )
    for goal in goals:
        goal.cancel()
        time.sleep(0.01)
    assert (
        sorted(goal.result(30).error_code for goal in goals)
        == [ErrorCode.BUSY] * 3 + [ErrorCode.CANCELED] * 33
    )
    assert planner.client.plan(goal="(in pen jar)", problem=SMALL).error_code == ErrorCode.NONE


def test_the_lifecycle_gates_requests_parameters_and_diagnostics(start):
    running = start({"planner": {**NO_MODELS, "autostart": False, "domain": "missing.pddl"}})
    node, reports = running.client.node, running.latest(DiagnosticArray, "/diagnostics")
    change, set_parameters = (
        ServiceCaller(node, ChangeState, "planner/change_state"),
        ServiceCaller(node, SetParameters, "planner/set_parameters"),
    )

    def transition(name):
        return change.call(
            ChangeState.Request(transition=Transition(id=getattr(Transition, f"TRANSITION_{name}"))), 60
        ).success

    def use_bundled_domain():
        domain = Parameter(name="domain", value=ParameterValue(type=ParameterType.PARAMETER_STRING))
        return set_parameters.call(SetParameters.Request(parameters=[domain]), 30).results[0].successful

    def code():
        return running.client.plan(goal="(in pen jar)", problem=SMALL).error_code

    def reported(level):
        return [
            s.message
            for array in reports
            for s in array.status
            if running.namespace in s.name and s.level == level
        ]

    assert not transition("CONFIGURE")
    assert "missing.pddl" in eventually(lambda: reported(DiagnosticStatus.ERROR))[0]
    assert use_bundled_domain() and transition("CONFIGURE") and not use_bundled_domain()
    assert code() == ErrorCode.NOT_ACTIVE
    assert transition("ACTIVATE") and code() == ErrorCode.NONE
    eventually(lambda: reported(DiagnosticStatus.OK))
    assert transition("DEACTIVATE") and code() == ErrorCode.NOT_ACTIVE
    assert (
        transition("CLEANUP")
        and transition("CONFIGURE")
        and transition("ACTIVATE")
        and code() == ErrorCode.NONE
    )
    names = (
        ServiceCaller(node, ListParameters, "planner/list_parameters")
        .call(ListParameters.Request(), 30)
        .result.names
    )
    described = ServiceCaller(node, DescribeParameters, "planner/describe_parameters").call(
        DescribeParameters.Request(names=names), 30
    )
    assert {d.name for d in described.descriptors if not d.description} <= {"use_sim_time"}


def test_a_client_of_nothing_gives_up_and_names_the_server():
    with Client("nobody") as client, pytest.raises(PeerLostError, match="/nobody/planner/plan"):
        client.plan("put the pen in the jar", timeout=0.3)


def test_every_result_numbers_its_error_codes_alike():
    results = [t.Result for t in vars(clamp_msgs.action).values() if hasattr(t, "Result")]
    results += [t.Response for t in vars(clamp_msgs.srv).values() if hasattr(t, "Response")]
    results = [result for result in results if hasattr(result, "error_code")]
    assert len(results) == 11
    for result in results:
        for name in (
            name for name in dir(result) if name.isupper() and name != "SLOT_TYPES" and name[0] != "_"
        ):
            assert getattr(result, name) == getattr(ErrorCode, name)


def test_the_times_of_a_plan_are_validated(planner):
    asked = {"domain": COURIER, "problem": errand("(served shop)", window("shop", 8, 11))}
    plan = planner.client.plan(**asked).plan
    assert planner.client.validate(plan, **asked).valid
    plan.steps[1].start = 10.0
    answer = planner.client.validate(plan, **asked)
    assert (answer.valid, answer.failed_step, "at time 11" in answer.error_msg) == (False, 2, True)
