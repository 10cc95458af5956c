import csv
import shutil

from gaze_lab.evaluation.results import ExperimentResults
from gaze_lab.report.summary import summarise
from making import run


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_page_stands_alone_in_a_real_browser_and_answers_stay_text(
    answered, tmp_path, capfd, browser
):
    assert run(capfd, "report", answered, "--out", tmp_path / "shared")[0] == 0
    shutil.rmtree(answered)
    page = browser.new_page()
    requested, errors = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto((tmp_path / "shared" / "report.html").as_uri())
    page.get_by_text("Data quality").click()
    text = page.inner_text("body")
    widths = page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)")
    assert page.title() == "experiment" and page.locator("script").count() == 0
    assert len(widths) == 4 + 2 * 3 and min(widths) > 0
    assert len([url for url in requested if not url.startswith("data:")]) == 1 and errors == []
    for expected in (
        "ours <b>$1$",
        "2 / 1 / 1",
        "<script>",
        "are simulated",
        "Irrelevant gaze",
        "Gaze, Hz",
    ):
        assert expected in text


def test_the_csv_has_a_row_a_question_and_no_formula(answered, capfd):
    assert run(capfd, "report", answered)[0] == 0
    questions, (full, ours) = (
        table(answered / f"{name}.csv") for name in ("questions", "conditions")
    )
    assert len(questions) == 8 and questions[0]["answer"].startswith("'=1+1")
    assert questions[0]["setting_method"] == "full" and float(questions[0]["first_token_ms"]) > 0
    assert (full["right"], ours["right"], ours["right_lead"]) == ("0.5", "0.75", "0.25")


def test_a_blinded_sheet_reads_back_as_a_spreadsheet_saves_it(answered, tmp_path, capfd):
    sheet = tmp_path / "sheet.csv"
    assert run(capfd, "rate", answered, "--write", sheet)[0] == 0
    lines = table(sheet)
    assert len(lines) == 7 and all((tmp_path / line["picture"]).is_file() for line in lines)
    assert "ours" not in sheet.read_text() and "full" not in sheet.read_text().replace(
        "helpful", ""
    )
    assert run(capfd, "rate", answered, "--write", sheet)[0] == 2

    marks = [f"{line['item']};{9 if 'It is' in line['answer'] else 1};7,5;" for line in lines]
    sheet.write_text("\n".join(["My ratings", "Item;Factuality;Helpfulness;Trust", "", *marks]))
    for _ in range(2):
        assert "Read 7 ratings" in run(capfd, "rate", answered, "--read", sheet)[1]
    full, ours = (each.scores for each in summarise(ExperimentResults(answered)))
    assert (full["factuality"].mean, ours["factuality"].mean) == (5, 7)
    assert ours["helpfulness"].mean == 7.5 and "trust" not in ours

    for line, cause in [
        (f"{lines[0]['item']};11;;", "from 1 to 10"),
        ("r123;5;5;5", "is not from"),
    ]:
        sheet.write_text(f"item;factuality;helpfulness;trust\n{line}")
        status, _, error = run(capfd, "rate", answered, "--read", sheet)
        assert status == 2 and cause in error and "line 2" in error


def test_a_folder_without_results_is_refused(tmp_path, capfd):
    status, _, error = run(capfd, "report", tmp_path)
    assert status == 2 and "no results" in error
