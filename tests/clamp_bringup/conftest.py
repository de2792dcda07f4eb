import json

import pytest

from clamp_bringup.cli.main import main


@pytest.fixture
def clamp(tmp_path, capsys):
    """Runs the command with --json. Each keyword is an option that takes a file, with the file's text."""

    def run(*words, **files):
        for option, text in files.items():
            (tmp_path / option).write_text(text)
            words += (f"--{option}", tmp_path / option)
        return main([*map(str, words), "--json"]), json.loads(capsys.readouterr().out)

    return run
