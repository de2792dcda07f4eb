import sys

import pytest

from tests.clamp_bringup.launching.loading import PACKAGE


@pytest.fixture
def prefix(tmp_path):
    """Laid out as colcon installs clamp_bringup."""
    share = tmp_path / "install" / "share" / "clamp_bringup"
    share.mkdir(parents=True)
    for folder in ("launch", "config"):
        (share / folder).symlink_to(PACKAGE / folder)
    program = tmp_path / "install" / "lib" / "clamp_bringup" / "launch_settings"
    program.parent.mkdir(parents=True)
    program.write_text(
        f"#!{sys.executable}\nfrom clamp_bringup.ros.launch_settings import main\nraise SystemExit(main())\n"
    )
    program.chmod(0o755)
    return tmp_path / "install"
