"""A tokenizer that marks spaces and the start of a text, as SentencePiece does."""

import pytest

from clamp_planner.models.trie import LINE_END, Trie, spelled

LINES = ["(pick pen)\n", "(pick pen2)\n", "(put-in pen jar)\n"]


@pytest.fixture
def model():
    from tokenizers import SentencePieceBPETokenizer

    tokenizer = SentencePieceBPETokenizer()
    words = [word for line in LINES for word in line.replace("(", " ( ").replace(")", " ) ").split(" ")]
    tokenizer.train_from_iterator(words * 5, show_progress=False)

    class Model:
        decode = staticmethod(tokenizer.decode)

        def encode(self, text):
            return tokenizer.encode(text).ids

    return Model()


@pytest.mark.parametrize("line", LINES)
def test_the_normal_tokens_of_a_later_line_are_allowed_and_read_back(model, line):
    written = model.encode(LINES[0])
    normal = model.encode(LINES[0] + line)[len(written) :]
    assert normal != model.encode(line)
    node = Trie.of([spelled(model, LINE_END, text) for text in LINES])
    for token in normal:
        node = node.children(-1)[token]
    assert [LINES[index] for index in node.lines] == [line]
    assert model.decode(written + node.spellings[node.lines[0]]) == LINES[0] + line
