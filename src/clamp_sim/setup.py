from setuptools import find_packages, setup

NAME = "clamp_sim"

setup(
    name=NAME,
    version="0.2.0",
    packages=find_packages(),
    package_data={NAME: ["py.typed", "*.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["sim_node = clamp_sim.ros.node:main"]},
)
