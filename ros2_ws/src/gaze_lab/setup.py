from setuptools import find_packages, setup

setup(
    name="gaze_lab",
    version="0.2.0",
    packages=find_packages(),
    package_data={
        "gaze_lab": ["py.typed", "report/page.html", "foveated/*.txt", "intent/examples/*"]
    },
    extras_require={"test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/gaze_lab"]),
        ("share/gaze_lab", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["bench = gaze_lab.nodes.bench:main"]},
)
