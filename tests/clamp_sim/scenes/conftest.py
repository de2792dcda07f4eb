import pytest

from clamp_core.errors import InputError
from clamp_sim.scenes.reading import read_scene
from clamp_sim.world import World


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "scene.yaml").write_text(text)
        return read_scene(tmp_path / "scene.yaml")

    return read_text


@pytest.fixture
def refusal(read, tmp_path):
    """The message for a scene, with the folder left out."""

    def message(text):
        with pytest.raises(InputError) as raised:
            read(text)
        return str(raised.value).replace(f"{tmp_path}/", "")

    return message


@pytest.fixture
def settled(read):
    def world_of(text):
        task = read(text)
        world = World(task.placements, task.fittings)
        world.wait(task.settling_seconds)
        return world

    return world_of
