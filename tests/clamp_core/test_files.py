import pytest
from pydantic import BaseModel

from clamp_core import files
from clamp_core.errors import InputError
from clamp_core.schemas import read_yaml


class Switches(BaseModel):
    on: str
    level: float


def test_yaml_words_stay_words(tmp_path):
    (tmp_path / "a.yaml").write_text("on: no\nlevel: 1e-3")
    assert read_yaml(files.read_source(tmp_path / "a.yaml"), Switches) == Switches(on="no", level=0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [("on: x".encode("utf-16"), "Save it as UTF-8"), (b"x" * 8_000_001, "limit of 8 MB")],
    ids=["utf-16", "huge"],
)
def test_unreadable_text_names_the_cause(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        files.read_text(tmp_path / "a")


def test_a_file_that_is_written_again_keeps_its_link_and_its_mode(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    files.write_text(link, "new\r\n")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new\r\n", 0o640)
    assert sorted(tmp_path.iterdir()) == [link, real]
