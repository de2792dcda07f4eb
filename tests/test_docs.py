"""The manual's links lead somewhere, and its commands and its Python do what it says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import DOCS, PAGES, code_blocks, prose, python_examples
from tests.support import ROOT

END_OF_BLOCK = "=== end of block ==="


def links_in(page):
    """The file and the anchor of each link within the project."""
    targets = re.findall(r"\]\(([^)\s]+)\)", prose(page))
    parts = [target.partition("#") for target in targets if not target.startswith("http")]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors_in(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def source_text():
    files = [path for folder in ("src", "config") for path in (ROOT / folder).rglob("*")]
    texts = [path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".yaml")]
    return "\n".join([*texts, (ROOT / "Makefile").read_text()])


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


def test_the_readme_leads_to_five_parts_and_those_to_every_page():
    parts = {target for target, _ in links_in(ROOT / "README.md") if target.suffix == ".md"}
    listed = {target for part in parts for target, _ in links_in(part)}
    assert len(parts) == 5
    assert set(DOCS.rglob("*.md")) - parts - listed == set()


def test_the_pages_that_the_source_names_exist():
    named = set(re.findall(r"docs/[\w/-]+\.md", source_text()))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_each_message_under_troubleshooting_is_one_that_is_printed():
    quoted = re.findall(r"^\| `([^`]+)`", prose(DOCS / "how-to" / "troubleshooting.md"), re.MULTILINE)
    source = source_text()
    from_the_shell = ["clamp: command not found", "Killed"]
    assert [message for message in quoted if message not in source] == from_the_shell


def test_the_changelog_begins_with_this_version():
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[1]
    assert re.search(r"^## (.*)", prose(ROOT / "CHANGELOG.md"), re.MULTILINE)[1] == version
    manifests = [*ROOT.glob("src/*/package.xml"), *ROOT.glob("src/*/setup.py")]
    assert [path for path in manifests if version not in path.read_text()] == []


@pytest.mark.parametrize("example", python_examples(needing_nodes=False))
def test_each_python_example_runs(example, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(example, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "page",
    [
        pytest.param("tutorial.md", marks=pytest.mark.models),
        "how-to/own-domain.md",
        "how-to/another-arm.md",
        "how-to/from-plansys2.md",
    ],
)
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    commands, shown = [], []
    for language, text in code_blocks(DOCS / page):
        # Installing is what started these tests.
        if language == "sh" and not text.startswith("make "):
            commands.append(text)
            shown.append([])
        elif language == "text":
            shown[-1] += text.splitlines()
    for folder in ("benchmarks", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)

    script = "".join(f"{command}echo {END_OF_BLOCK}\n" for command in commands)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )

    assert any(shown)
    for command, lines, printed in zip(commands, shown, done.stdout.split(END_OF_BLOCK), strict=False):
        assert [line for line in lines if line not in printed] == [], f"{command}\n{printed}\n{done.stderr}"
    assert done.stdout.count(END_OF_BLOCK) == len(commands)
