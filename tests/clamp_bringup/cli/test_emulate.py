import subprocess

from tests.emulated import CLAMP, Emulated

SCENE = """camera: {at: [0.95, 0.2, 0.7]}
things:
  die: {shape: box, size: [0.04, 0.04, 0.04], color: red, at: [0.4, -0.2]}
  crate: {shape: bin, size: [0.16, 0.16, 0.05], color: blue, at: [0.45, 0.05], fixed: true}
"""


def test_the_real_arms_driver_works_on_the_table_of_a_scene(tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE)
    with Emulated(tmp_path, task=tmp_path / "scene.yaml") as emulator:
        assert emulator.status()["relations"] == ["crate on table", "die on table"]
        options = ["--config", emulator.config, "--fast", "--no-approval"]
        subprocess.run([CLAMP, "run", "put the die in the crate", *options], check=True)
        assert emulator.status()["relations"] == ["crate on table", "die in crate"]
