"""What a plan costs through the ROS service, beside the same call in process. Needs the ROS workspace."""

import os
import time
from pathlib import Path

import numpy as np

from clamp_bringup.client import Client
from clamp_bringup.ros.stack import Stack
from clamp_core.cell.workspace import Workspace
from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_source
from clamp_core.plan import PlanRequest
from clamp_core.ros.conversions import scene_message
from clamp_core.ros.geometry import header, image_message
from clamp_planner.build import build_planner
from clamp_sim.build import build_cell
from clamp_sim.tasks import apple_in_bowl
from perception_bridge.build import build_perceiver

_CALLS = 60


def main() -> None:
    planner = build_planner(Models(planner=NO_MODEL, reader=NO_MODEL))
    problem = read_source(Path(__file__).parent / "instructions" / "workshop.pddl")
    cell, stamped = build_cell(apple_in_bowl(0).placements), header("link_base", 0)
    scene = build_perceiver(cell.camera, Models(), Workspace(), cell.fast_detector).perceive()
    seen = {"scene": scene_message(scene, stamped)}
    on_problem = PlanRequest("put the hammer in the crate", problem=problem)
    on_scene = PlanRequest("put the apple in the bowl", scene=scene)
    cases = {
        "problem": (on_problem, {"problem": problem.text}),
        "scene": (on_scene, seen),
        "scene and image": (
            on_scene,
            seen | {"image": image_message(cell.camera.read().color, "rgb8", stamped)},
        ),
    }
    namespace = f"benchmark_{os.getpid()}"
    with Stack(namespace, "planner.yaml") as stack, Client(namespace) as client:
        stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL, "autostart": True})
        client.wait_until_ready("planner")
        for name, (request, fields) in cases.items():
            times = np.zeros((_CALLS, 3))
            # Taken in turns, so that both see the same load.
            for row in times:
                row[0] = time.perf_counter()
                local = planner.plan(request)
                row[1] = time.perf_counter()
                remote = client.plan(request.instruction, **fields)
                row[2] = time.perf_counter()
                if not local.steps or len(remote.plan.steps) != len(local.steps):
                    raise SystemExit(f"The plans differ: {remote.error_msg or local.message}")
            direct, served = 1000 * np.median(np.diff(times), axis=0)
            print(
                f"{name}: {direct:.1f} ms in process, {served:.1f} ms served: "
                f"{served - direct:+.1f} ms, {served / direct:.2f}x"
            )


if __name__ == "__main__":
    main()
