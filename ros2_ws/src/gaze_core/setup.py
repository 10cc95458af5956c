from setuptools import find_packages, setup

setup(
    name="gaze_core",
    version="0.2.0",
    packages=find_packages(),
    package_data={"gaze_core": ["py.typed", "nlu/languages/*.yaml", "nlu/weights/*"]},
    extras_require={"test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/gaze_core"]),
        ("share/gaze_core", ["package.xml"]),
    ],
)
