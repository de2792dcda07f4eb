from pathlib import Path

from setuptools import find_packages, setup

NAME = "clamp_bringup"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [str(path) for path in Path(NAME, "launch").glob("*.py")]),
        (f"share/{NAME}/config", [str(path) for path in Path(NAME, "config").glob("*.*")]),
    ],
    entry_points={
        "console_scripts": [
            "clamp = clamp_bringup.cli.main:program",
            "launch_settings = clamp_bringup.ros.launch_settings:main",
        ]
    },
)
