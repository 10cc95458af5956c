"""Settings of `askgaze bench`."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class BenchSettings(Settings):
    """Benchmark"""

    questions: int = setting(32, "Number of questions to ask.", within=(1, 1000))
    stock_questions: int = setting(
        4,
        "Number of those that also go to the slowest baseline, stock transformers at full size.",
        within=(0, 1000),
    )
    rivals: str = setting("all", "Which baselines to run.", choices=("all", "none"))
    bench_seed: int = setting(
        0, "Random seed for the simulated gaze, head motion and audio noise.", within=(0, 2**31)
    )
