"""The parameters by which the simulator, perception and the executor agree on one table and one robot."""

from typing import Any, NamedTuple

from clamp_core.cell.settings import cell_config_from
from clamp_core.cell.wrist_mount import WristMount
from clamp_sim.ros.choosing import chosen_task, robot_named_in
from clamp_sim.tasks import SimTask
from clamp_sim.teaching import taught_text
from clamp_sim.wrist_camera import housing_of, viewing_pose


class SimulatedCell(NamedTuple):
    task: SimTask
    parameters: dict[str, dict[str, Any]]
    """By the node's name."""


def simulated_cell(task_name: str, scene: str, seed: int | None, robot: str, config: str) -> SimulatedCell:
    """What is left empty sets no parameter, so a parameter file may. Raises `InputError`."""
    cell = cell_config_from(config)
    task = chosen_task(task_name or None, scene, seed or 0, robot, cell)
    sim: dict[str, Any] = {} if seed is None else {"seed": seed}
    perception: dict[str, Any] = {}
    executor: dict[str, Any] = {}
    if config:
        sim["config"] = perception["config"] = executor["config"] = config
    if task_name or scene:
        # The fixtures' places depend on the table and the seed, so a parameter file must change neither.
        sim |= {"scene": scene} if scene else {"task": task_name, "scene": "", "seed": seed or 0}
        perception["simulated_fixtures"] = executor["simulated_fixtures"] = taught_text(
            task.fittings, task.zones
        )
    if named := robot or robot_named_in(scene) or cell.robot:
        sim["robot"] = executor["robot"] = named
        perception["base_frame"] = task.robot.base
    if task.camera.is_on_wrist:
        mount = WristMount.of(housing_of(task.camera), viewing_pose(task.camera))
        executor["simulated_wrist_camera"] = mount.model_dump_json()
    return SimulatedCell(task, {"sim": sim, "perception": perception, "executor": executor})
