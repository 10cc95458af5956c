from argparse import Namespace
from pathlib import Path

from askgaze.configuration import Values
from gaze_core.errors import InputError
from gaze_lab.evaluation.results import Results
from gaze_lab.report.exports import write_exports
from gaze_lab.report.page import page
from gaze_lab.report.summary import summarise


def run(values: Values, arguments: Namespace) -> int:
    results = Results(Path(arguments.folder))
    out, summaries = Path(arguments.into or arguments.folder), summarise(results)
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "report.html").write_text(page(results, summaries), "utf-8")
    except OSError as error:
        raise InputError(f"{out}: cannot write the report there: {error.strerror}.") from None
    print(out / "report.html", *write_exports(results, summaries, out), sep="\n")
    return 0
