"""Reads the manual's Markdown."""

import re
from textwrap import dedent

from tests.support import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


def code_blocks(page):
    """The language and the text of each."""
    return [(language, dedent(text)) for language, text in _BLOCK.findall(page.read_text(encoding="utf-8"))]


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def python_examples(needing_nodes):
    blocks = [text for page in PAGES for language, text in code_blocks(page) if language == "python"]
    return [text for text in blocks if ("Client()" in text) == needing_nodes]
