"""The executor node on the vendor's SDK and the emulator."""

import pytest
from clamp_msgs.msg import ErrorCode
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from clamp_core.ros.qos import LATCHED
from tests.clamp_bringup.ros.running import NO_MODELS
from tests.emulated import TASK
from tests.support import eventually


@pytest.fixture
def cell(emulator, start):
    nodes = {
        "perception": {"detector": "fast", "emulator": str(emulator.address)},
        "planner": NO_MODELS,
        "executor": {"config": str(emulator.config)},
    }
    running = start(nodes, "xarm7.yaml")
    running.client.wait_until_ready(timeout=90)
    return running


def approved(client):
    task = client.start_task(TASK)
    assert client.approve(eventually(lambda: client.pending().id)).error_msg == ""
    return task


def test_the_demo_task_with_approval_a_stop_a_fault_and_resets(emulator, cell, clamp):
    client, elsewhere = cell.client, ("--namespace", cell.namespace)
    joints, transforms = cell.latest(JointState, "joint_states"), cell.latest(TFMessage, "tf")
    task = client.start_task(TASK)
    plan_id = eventually(lambda: client.pending().id)
    assert "(pick red_apple)" in clamp("approve", *elsewhere)[1]["message"]
    assert client.approve("f00").error_code == ErrorCode.REFUSED
    assert "grip" not in emulator.wire()
    assert clamp("approve", plan_id, *elsewhere)[0] == 0
    eventually(lambda: "move" in emulator.wire())
    assert client.stop().success
    assert task.result(30).error_code == ErrorCode.CANCELED
    assert client.run_task(TASK).error_code == ErrorCode.ARM_FAULT
    assert emulator.wire()[-1] == "stop"

    assert "Another CLAMP process" in clamp("run", TASK, "--fast", "--config", emulator.config)[1]["message"]
    assert clamp("reset", "--open-gripper", "--config", emulator.config)[0] == 0
    task = approved(client)
    eventually(lambda: "apple held" in emulator.status()["relations"])
    emulator.inject("collision", after=1)
    assert "error 31" in task.result(60).error_msg
    # Moves may be sent until the fault is heard of, and none after the stop.
    after = emulator.since("fault collision")
    assert set(after[: after.index("stop")]) <= {"move"}
    assert set(after[after.index("stop") :]) == {"stop"}

    assert client.reset().error_msg == ""
    assert approved(client).result(180).error_msg == ""
    assert "apple in bowl" in emulator.status()["relations"]
    assert joints[-1].name[6:] == ["joint7", "drive_joint"]
    frames = {link.child_frame_id for message in transforms[-50:] for link in message.transforms}
    assert {"link7", "link_eef", "link_tcp", "red_apple"} <= frames
    descriptions = cell.latest(String, "robot_description", LATCHED)
    assert 'name="drive_joint"' in eventually(lambda: descriptions)[0].data


def test_a_cancel_and_a_lost_peer_halt_the_arm(emulator, cell):
    for code in (ErrorCode.CANCELED, ErrorCode.PEER_LOST):
        task, moves = approved(cell.client), emulator.wire().count("move")
        eventually(lambda moves=moves: emulator.wire().count("move") > moves)
        if code == ErrorCode.CANCELED:
            task.cancel()
        else:
            cell.stack.processes["perception"].kill()
        assert task.result(60).error_code == code
        assert emulator.wire()[-1] == "stop"
        eventually(lambda: not cell.client.pending().id)


def test_on_hardware_there_is_no_default_address(start):
    assert start({"executor": {}}, "xarm7.yaml").stack.processes["executor"].wait(60) == 2
