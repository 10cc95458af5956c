from argparse import Namespace
from pathlib import Path

from askgaze.configuration import Values
from gaze_core.errors import writing
from gaze_lab.evaluation.results import Results
from gaze_lab.report.exports import REPORT_FILES, write_exports
from gaze_lab.report.page import page
from gaze_lab.report.summary import summarise


def run(values: Values, arguments: Namespace) -> int:
    results = Results(Path(arguments.folder))
    out, summaries = Path(arguments.into or arguments.folder), summarise(results)
    if arguments.into:
        results.note_copy("report", out)
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        (path := out / REPORT_FILES[0]).write_text(page(results, summaries), "utf-8")
    print(path, *write_exports(results, summaries, out), sep="\n")
    return 0
