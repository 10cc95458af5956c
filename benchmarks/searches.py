"""Grounding on real search scanpaths, beside boxes at single fixations and GazeVLM's region.

The folder is `interiors/`. Only its test rooms are scored; the ranker was trained on the others.
A region is right if it holds at least half of the target, and is at most 300 px long.
"""

from collections.abc import Iterator

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.heatmap import expand_box
from gaze_core.records import Box
from gaze_core.scoring.bootstrap import bootstrap_mean
from gaze_lab.datasets.visual_search import SearchTrial, search_trials
from gaze_tracker.queries import QueryBuilder
from gaze_vlm.methods import plan_views
from gaze_vlm.settings import MethodSettings

TRIALS_PER_ROOM = 15


def regions_of(trial: SearchTrial) -> Iterator[tuple[str, Box | None]]:
    """Each system's region, with its default settings."""
    query = trial.query(QueryBuilder())
    frame, side_px = (
        query.keyframe.frame,
        round(query.keyframe.camera.span_px(MethodSettings.min_view_deg)),
    )
    for name, index in (("last fixation", -1), ("longest fixation", trial.durations_s.argmax())):
        x, y = trial.points_px[index].astype(int).tolist()
        yield (
            name,
            expand_box(Box(x, y, x, y), (side_px, side_px), (frame.width_px, frame.height_px)),
        )
    for method in ("roi", "referent", "foveated"):
        plan = plan_views(query, MethodSettings(method))
        yield method, next(iter(plan.regions), None)
    yield "foveated's tight box", next((each.box for each in plan.grounding.objects), None)


def main() -> None:
    folder, results = parse_data_folder(__doc__), ResultFile("searches")
    for number, trial in enumerate(search_trials(folder, "test", TRIALS_PER_ROOM)):
        if not results.where(number=number):
            found = {name: bool(box and trial.is_found_by(box)) for name, box in regions_of(trial)}
            results.add(number=number, room=trial.room.stem, found=found)
    rows, table = results.where(), []
    for name in rows[0]["found"]:
        scores = [100.0 * row["found"][name] for row in rows]
        estimate = bootstrap_mean(scores, [row["room"] for row in rows])
        table.append([name, len(rows), "{:.1f} [{:.1f}, {:.1f}]".format(*estimate)])
    print_table(["Region", "Trials", "Right, %"], table)


if __name__ == "__main__":
    main()
