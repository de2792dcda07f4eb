import pytest

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_planner.pddl.syntax import read_nodes


def words(text):
    return [(node.line, node.word) for node in read_nodes(Source(text, "file"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("?x -Block", ["?x", "-", "block"]),
        ("on-table?x?y", ["on-table", "?x", "?y"]),
        ("-1.5 --a", ["-1.5", "-", "-", "a"]),
        ("a;b (c\nd", ["a", "d"]),
        ("\ufeffa\u00a0b ; \ufffd", ["a", "b"]),
    ],
)
def test_words_end_where_pddl_ends_them(text, expected):
    assert [word for _, word in words(text)] == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_counted_through_comments_and_blank_lines(newline):
    text = newline.join(["; one", "a \f b ; two", "", "; four", "c"])
    assert words(text) == [(2, "a"), (2, "b"), (5, "c")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a)\n)", "file:2: this '.' closes nothing"),
        ("(a\n(b\n(c)", "file:2: a '.' opened here is never closed"),
        ("(a\nb\0)", "file:2: this is not UTF-8"),
    ],
)
def test_an_error_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_nodes(Source(text, "file"))
