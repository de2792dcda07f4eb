"""YAML as people write it, and what they are told when it is wrong."""

from pathlib import Path

import pytest

from clamp_core.cell.settings import Box, CellConfig, read_cell_config
from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_core.schemas import read_yaml
from clamp_planner.binding.schema import Binding
from perception_bridge.camera_pose.calibration import Calibration

BLANKS = ["null", "Null", "NULL", "~", "", "  # to do"]
BINDING = "types: {item: {kinds: object}}\npredicates: {on: {perceived: on}}\n"


@pytest.fixture
def cell(tmp_path):
    def read(text):
        (tmp_path / "cell.yaml").write_text(text)
        return read_cell_config(tmp_path / "cell.yaml")

    return read


def every_setting_as(blank, settings, indent=""):
    for key, value in settings.items():
        if isinstance(value, dict) and value and "low" not in value:
            yield f"{indent}{key}:"
            yield from every_setting_as(blank, value, indent + "  ")
        else:
            yield f"{indent}{key}: {blank}"


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_setting_is_one_that_is_not_given(cell, blank):
    assert cell("\n".join(every_setting_as(blank, CellConfig().model_dump()))) == CellConfig()
    assert cell(f"limits: {blank}\ncamera: {blank}\nrecords: {blank}") == CellConfig()


@pytest.mark.parametrize("blank", BLANKS)
def test_blanks_in_a_binding(blank):
    text = BINDING.replace("{kinds: object}", f"{{kinds: object, colors: {blank}\n}}")
    text += "".join(f"{key}: {blank}\n" for key in ("table", "skills", "facts", "restore", "regions"))
    assert read_yaml(Source(text, "b"), Binding) == read_yaml(Source(BINDING, "b"), Binding)


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_frame_is_no_frame_called_null(blank):
    text = f"child_frame: c\nparent_frame: {blank}\ntranslation: [0, 0, 1]\nrotation: [0, 0, 0, 1]"
    with pytest.raises(InputError, match=r"pose\.yaml:2: parent_frame has no value\. Give it one\.$"):
        read_yaml(Source(text, "pose.yaml"), Calibration)


def test_quoted_text_stays_text_and_an_empty_path_is_none(cell, tmp_path):
    config = cell(
        "camera: {serial: 'null', calibration: ''}\nrecords: {folder: '~'}\nskills: {null: ~x/a.py}"
    )
    assert (config.camera.serial, config.camera.calibration) == ("null", None)
    assert config.records.folder == Path.home()
    assert config.skills == {"null": tmp_path / "~x/a.py"}
    assert cell("camera: {serial: !!str null}").camera.serial == "null"
    assert cell("camera: {serial: 012345}").camera.serial == "012345"


def test_the_configuration_of_a_record_reads_as_a_cell(cell):
    assert cell(CellConfig().model_dump_json()) == CellConfig()


def test_anchors_merges_and_a_closing_marker(cell):
    config = cell(
        "---\nworkspace: &box {low: [0, 0, 0], high: [1, 1, 1]}\n"
        "limits:\n  keep_out:\n  - high: [1, 1, 2]\n    <<: *box\n---\n"
    )
    assert config.limits.keep_out == (Box(low=(0, 0, 0), high=(1, 1, 2)),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limits:\n  keep_out:\n    -", "3: limits.keep_out (item 1) has no value. Give it one, or remove"),
        ("limits:\n  keep_out:\n  - low: [0, 0, 0]\n    high:", "4: limits.keep_out (item 1).high has no"),
        ("limits:\n  keep_out:\n  - low: [0, 0, 0]", "3: limits.keep_out (item 1).high is missing. Add it."),
        ("limits:\n  keep_out:\n    low: [0, 0, 0]", "2: limits.keep_out must be a list"),
        ("limits:\n  viewing_pose: [0, ~, 1]", "2: limits.viewing_pose (item 2) has no value"),
        ("limits:\n  viewing_pose: [0 0 1]", "2: limits.viewing_pose must have 3 values, not 1."),
        ("limits:\n  viewing_pose: [0,1, 0, 1]", "2: limits.viewing_pose must have at most 3 values, not 4."),
        ("skills:\n  wipe:", "2: skills.wipe has no value"),
        ("skills:\n  wipe: ''", "2: skills.wipe has no value"),
        ("fixtures:\n  drawer: ~", "2: fixtures.drawer has no value"),
        ("skills:\n  my wipe: a.py", "2: skills.my wipe: a name is a letter followed by"),
        ("limits:\n  keepout:", "2: limits takes no key 'keepout'. Did you mean 'keep_out'?"),
        ("APPROVAL: no", "1: the file takes no key 'APPROVAL'. Did you mean 'approval'?"),
        ("limits:\nspeed: 0.05", "2: the file takes no key 'speed'. It belongs under limits"),
        ("records:\n  zzz: 1", "2: records takes no key 'zzz'. Its keys are folder, warn_gigabytes."),
        ("limits:\n  speed:0.05", "1: limits must be a mapping, written as 'key: value' with a space"),
        ("limits: {speed:0.05}", "1: limits takes no key 'speed:0.05'. Put a space after the colon."),
        ("\nlimits: {speed: 100}", "2: limits.speed must be at most 0.5, not '100'."),
        ("limits:\n  speed: 0,1", "2: limits.speed must be a plain number, such as 0.25, with no unit"),
        ("approval: never", "1: approval must be true or false, not 'never'."),
        ("arm:\n  collision_sensitivity: 0", "1: arm: sensitivity 0 turns collision detection off"),
        ("fixtures:\n  a:\n    kind: slider", "3: fixtures.a.kind must be 'lid', 'slide' or 'hinge', not"),
        ("fixtures:\n  a:\n    kind: slider", "'slider'. Did you mean 'slide'?"),
        ("approval: yes\napproval:", "2: 'approval' is given twice. Remove one of them."),
        ("limits:\n\tspeed: 0.1", "2: this is not valid YAML: it has a tab. Use spaces."),
        ("limits: {speed: 0.1\napproval: no", "brackets and quotes of lines 1 to 2."),
        ("approval: no\n---\napproval: yes", "3: a second YAML document begins here."),
        ("\napproval: \x00", "2: there is a control character."),
        ("approval:\xa0no\nlimits:", "1: there is a no-break space."),
        ("- approval", " the file must be a mapping"),
        ("limits: &again {keep_out: [*again]}", "levels of nesting"),
        pytest.param("limits: " + "[" * 5000, "levels of nesting", id="deep"),
    ],
)
def test_a_fault_is_named_with_its_line_and_its_fix(cell, tmp_path, text, message):
    with pytest.raises(InputError) as refusal:
        cell(text)
    assert str(refusal.value).startswith(str(tmp_path / "cell.yaml"))
    assert message in str(refusal.value)


def test_a_few_aliases_cannot_fill_the_memory(cell):
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(12)]
    with pytest.raises(InputError, match="limit of 100000 values"):
        cell("\n".join(["a0: &a0 x", *levels]))


def test_many_faults_make_a_short_message(cell):
    with pytest.raises(InputError, match=r"\nThere are 95 more\.$"):
        cell("\n".join(f"key{number}: 1" for number in range(100)))
