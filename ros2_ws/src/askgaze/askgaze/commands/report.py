from argparse import Namespace
from pathlib import Path

from askgaze.configuration import Values
from gaze_core.errors import writing
from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.csv_export import REPORT_FILES, write_exports
from gaze_lab.report.html_page import page
from gaze_lab.report.summary import summarise


def run(values: Values, arguments: Namespace) -> int:
    results = ExperimentResults(Path(arguments.folder))
    out, summaries = Path(arguments.into or arguments.folder), summarise(results)
    if arguments.into:
        results.log_copy("report", out)
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        (path := out / REPORT_FILES[0]).write_text(page(results, summaries), "utf-8")
    print(path, *write_exports(results, summaries, out), sep="\n")
    return 0
