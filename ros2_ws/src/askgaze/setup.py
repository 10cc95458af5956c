from glob import glob

from setuptools import find_packages, setup

setup(
    name="askgaze",
    version="0.1.0",
    packages=find_packages(),
    package_data={"askgaze": ["py.typed", "config/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/askgaze"]),
        ("share/askgaze", ["package.xml"]),
        ("share/askgaze/launch", glob("launch/*.launch.py")),
        ("share/askgaze/config", glob("askgaze/config/*.*")),
    ],
    entry_points={
        "console_scripts": [
            "askgaze = askgaze.cli:main",
            "playback = askgaze.nodes.playback:main",
            "console = askgaze.nodes.console:main",
        ]
    },
)
