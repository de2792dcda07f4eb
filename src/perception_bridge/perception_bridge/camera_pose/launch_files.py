"""The arguments of each `static_transform_publisher` in a launch file, which is parsed and never run."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_core.schemas.document import read_document

PUBLISHER = "static_transform_publisher"

_MAX_CHARACTERS = 100_000
_CONDITIONS = {"if", "unless", "condition"}
_BRANCHING = (ast.If, ast.IfExp, ast.For, ast.While, ast.ListComp)


def publisher_arguments(source: Source) -> list[list[str]]:
    """Returns each publisher's words, from a launch file in Python, XML or YAML, or from command lines.

    Raises `InputError` if they cannot be told without running the file.
    """
    if len(source.text) > _MAX_CHARACTERS:
        raise InputError(
            f"{source.name} is over the limit of {_MAX_CHARACTERS // 1000} kB for a launch file."
        )
    if source.name.lower().endswith(".py"):
        found = list(_in_python(source))
    elif source.text.lstrip().startswith("<"):
        found = list(_in_xml(source))
    elif re.search(r"^launch:", source.text, re.MULTILINE):
        found = list(_in_yaml(source, read_document(source).content))
    else:
        found = list(_in_commands(source.text))
    if any("$" in word for words in found for word in words):
        raise _computed(source.name)
    return found


def _computed(place: str) -> InputError:
    return InputError(
        f"{place}: a {PUBLISHER} depends on a variable or a condition, and the file is never run. "
        "Give a file with that one transform, written out in numbers."
    )


def _in_commands(text: str) -> Iterator[list[str]]:
    for line in text.replace("\\\n", " ").splitlines():
        _, found, arguments = line.partition("#")[0].partition(PUBLISHER)
        if found:
            yield arguments.strip().removesuffix("&").split()


def _in_xml(source: Source) -> Iterator[list[str]]:
    try:
        root = ElementTree.fromstring(source.text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{source.name} is not valid XML: {error}. Correct it.") from error
    pending = [(root, False)]
    while pending:
        element, conditional = pending.pop()
        conditional = conditional or bool(_CONDITIONS & element.attrib.keys())
        pending += [(child, conditional) for child in element]
        # ROS 1 names the program as `type`.
        if element.tag == "node" and PUBLISHER in (element.get("exec"), element.get("type")):
            if conditional:
                raise _computed(source.name)
            yield element.get("args", "").split()


def _in_yaml(source: Source, value: object, conditional: bool = False) -> Iterator[list[str]]:
    if isinstance(value, dict):
        conditional = conditional or bool(_CONDITIONS & value.keys())
        if value.get("exec") == PUBLISHER:
            if conditional:
                raise _computed(source.name)
            yield str(value.get("args", "")).split()
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _in_yaml(source, item, conditional)


def _in_python(source: Source) -> Iterator[list[str]]:
    try:
        module = ast.parse(source.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{source.name} is not valid Python: {error}. Correct it.") from error
    constants = _assigned_once(module)
    pending: list[tuple[ast.AST, bool]] = [(module, False)]
    while pending:
        node, conditional = pending.pop()
        keywords = {word.arg: word.value for word in node.keywords} if isinstance(node, ast.Call) else {}
        conditional = conditional or isinstance(node, _BRANCHING) or "condition" in keywords
        pending += [(child, conditional) for child in ast.iter_child_nodes(node)]
        program = keywords.get("executable") or keywords.get("node_executable")
        if isinstance(program, ast.Constant) and program.value == PUBLISHER:
            words = _literal_words(keywords.get("arguments"), constants)
            if conditional or words is None:
                raise _computed(f"{source.name}:{program.lineno}")
            yield words


def _assigned_once(module: ast.Module) -> dict[str, ast.expr]:
    """Returns the names that surely stand for one value: set in one place, and read in one other."""
    uses = Counter(node.id for node in ast.walk(module) if isinstance(node, ast.Name))
    uses.update(node.arg for node in ast.walk(module) if isinstance(node, ast.arg))
    return {
        target.id: node.value
        for node in ast.walk(module)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name) and uses[target.id] == 2
    }


def _literal_words(node: ast.expr | None, constants: dict[str, ast.expr]) -> list[str] | None:
    """Returns None unless it is a list of strings that can be told without running anything."""
    node = _resolved(node, constants)
    if not isinstance(node, ast.List | ast.Tuple):
        return None
    words = []
    for item in node.elts:
        value = _resolved(item, constants)
        if not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
            return None
        words += value.value.split()
    return words


def _resolved(node: ast.expr | None, constants: dict[str, ast.expr]) -> ast.expr | None:
    return constants.get(node.id) if isinstance(node, ast.Name) else node
