import json
import re
import textwrap

import pytest
import yaml

from clamp_bringup.hardware.fixture_file import save_fixture
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.settings import read_cell_config
from clamp_core.errors import InputError

BOX = {"center": [0.5, 0.1, 0.04], "size": [0.1, 0.1, 0.08], "yaw": 0.0}
CAN = {"center": [0.4, 0.2, 0.05], "size": [0.1, 0.1, 0.1], "round": True}
DRAWER = {"kind": "slide", "shut": [0.4, 0.1, 0.05], "open": [0.3, 0.1, 0.05], "body": BOX, "inside": {**BOX}}
TIN = {"kind": "lid", "shut": [0.4, 0.2, 0.11], "open": [0.4, -0.1, 0.02], "body": CAN, "inside": {**CAN}}
# Through JSON, so that no two parts are one object, which PyYAML would write as an alias.
DRAWER, TIN = json.loads(json.dumps([DRAWER, TIN]))
FLOW = json.dumps(DRAWER)
BLOCK = textwrap.indent(yaml.safe_dump(DRAWER), " " * 8)
DOOR = """\
fixtures:   # ours
  # by the window
  Thing:   # measured twice
    kind: hinge
    shut: [0.4, 0.1, 0.05]  # the knob
    open:
      - 0.5   # x
      - 0.2
      - 0.05
    hinge:   # on the left
      # seen from the front
      - 0.5
      - 0.1  # y
    gap: 0.03  # narrow
    body: {yaw: 0, center: [0.5, 0.1, 0.04], size: [0.1, 0.1, 0.08]}
    inside:
      center: [0.5, 0.1, 0.04]
      size: [0.1, 0.1, 0.08]
      yaw: 0.1  # askew
"""
SECTIONS = [
    "fixtures:\n",
    "fixtures:   # none yet\n",
    "fixtures: {}  # none yet\n",
    "fixtures: []\n",
    "fixtures: ~  # none\n",
    "fixtures: {  # none\n  }\n",
    "fixtures:\n  # none\n  {}\n",
    '"fixtures" :\n  # old: {}\n',
    f"fixtures: {{thing: {FLOW}}}  # all\n",
    f"fixtures: {{\n  other: {FLOW},  # first\n  }}\n",
    f"fixtures:\n    thing:\n{BLOCK}\n# between\n    other:\n{BLOCK}",
    f"fixtures:\n  other: &same {FLOW}\n  thing: *same  # a twin\n",
    f"fixtures:\n  other: &same {FLOW}\n  thing:\n    <<: *same  # a twin\n    gap: 0.03\n",
    DOOR,
]
SURROUNDINGS = [
    ("", ""),
    ("\ufeff", "approval:   no\n"),
    ("# café 🤖\n---\ncamera: {serial: 0012}\n\n", "\n# next\napproval:   yes  # always\n---\n"),
]


def saved(tmp_path, text, name="thing", settings=TIN):
    path = tmp_path / "cell.yaml"
    path.write_bytes(text.encode())
    save_fixture(path, name, settings)
    return path.read_bytes().decode(), read_cell_config(path)


def comments(text):
    return re.findall(r"#[^\r\n]*", text)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("head", "tail"), SURROUNDINGS)
@pytest.mark.parametrize("section", SECTIONS)
def test_only_the_fixture_changes_and_no_comment_is_lost(tmp_path, section, head, tail, newline):
    head, section, tail = (part.replace("\n", newline) for part in (head, section, tail))
    text, config = saved(tmp_path, head + section + tail)
    assert text.startswith(head) and text.endswith(tail)
    assert comments(text) == comments(head + section + tail)
    assert set(re.findall(r"\r?\n", text)) == {newline}
    gap = 0.03 if "gap" in section else 0.04
    others = {"other": Fixture(**DRAWER)} if "other" in section else {}
    assert config.fixtures == {"thing": Fixture(**TIN, gap=gap), **others}


@pytest.mark.parametrize(
    "text",
    [
        "approval: false",
        "approval: false\nfixtures:",
        "  approval: false\n  # indented\n",
        "approval: false\n...\n",
        "approval: false\n---\n",
        '{"approval": false}',
        '{"approval": false, "fixtures": null}',
    ],
)
def test_the_section_is_added_to_a_file_of_any_layout(tmp_path, text):
    edited, config = saved(tmp_path, text, name="null")
    assert (config.approval, config.fixtures) == (False, {"null": Fixture(**TIN)})
    assert comments(edited) == comments(text)


def test_a_comment_stays_beside_its_setting(tmp_path):
    lines = saved(tmp_path, DOOR)[0].splitlines()
    assert "    shut: [0.4, 0.2, 0.11]  # the knob" in lines
    assert "    gap: 0.03  # narrow" in lines


def test_an_edit_that_would_change_another_fixture_is_refused(tmp_path):
    text = f"fixtures:\n  thing: &same {FLOW}\n  other: *same\n"
    with pytest.raises(InputError, match=r"safely\. Put this under 'fixtures' by hand: thing: "):
        saved(tmp_path, text)
    assert (tmp_path / "cell.yaml").read_text() == text
