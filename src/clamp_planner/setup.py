from setuptools import find_packages, setup

NAME = "clamp_planner"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed", "domains/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "planner_node = clamp_planner.ros.node:main",
            "world_node = clamp_planner.ros.world_node:main",
        ]
    },
)
