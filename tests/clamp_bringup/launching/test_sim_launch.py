"""`scene:=` in sim.launch.py. No node is started."""

from tests.clamp_bringup.launching.loading import load

SCENE = """things: {apple: {kind: apple, at: [0.5, 0.2]}}
fixtures:
  tin:
    kind: lid
    shut: [0.4, -0.2, 0.09]
    open: [0.6, -0.2, 0.026]
    body: {center: [0.4, -0.2, 0.035], size: [0.14, 0.14, 0.07], round: true}
    inside: {center: [0.4, -0.2, 0.034], size: [0.126, 0.126, 0.055], round: true}
"""


def test_a_scene_brings_its_fixtures_and_a_configuration_reaches_both_its_readers(prefix, tmp_path):
    scene = tmp_path / "my scene.yaml"
    scene.write_text(SCENE)
    nodes = load(prefix, "sim.launch.py", f"scene:={scene}", "config:=cell.yaml")["nodes"]
    assert nodes["sim"]["parameters"]["scene"] == str(scene)
    for name in ("perception", "executor"):
        assert '"tin"' in nodes[name]["parameters"]["simulated_fixtures"]
        assert nodes[name]["parameters"]["config"] == "cell.yaml"


def test_a_mistake_in_a_scene_is_named_before_any_node_starts(prefix, tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text(SCENE.replace("kind: apple", "kind: aple"))
    result = load(prefix, "sim.launch.py", f"scene:={scene}")
    assert "scene.yaml:1: " in result["error"] and "Did you mean 'apple'?" in result["error"]
    assert result["nodes"] == []
    assert "not both" in load(prefix, "sim.launch.py", f"scene:={scene}", "task:=sort")["error"]
