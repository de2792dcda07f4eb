from setuptools import find_packages, setup

NAME = "perception_bridge"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed", "naming/*.yaml", "naming/*.npy"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "perception_node = perception_bridge.ros.node:main",
            "bag_node = perception_bridge.ros.bag_node:main",
        ]
    },
)
