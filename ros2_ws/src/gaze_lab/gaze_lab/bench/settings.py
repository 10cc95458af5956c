from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class BenchSettings(Settings):
    """Benchmark"""

    questions: int = setting(32, "How many are asked.", within=(1, 1000))
    stock_questions: int = setting(4, "How many of them slow stock is asked.", within=(0, 1000))
    rivals: str = setting("all", "Whether the baselines run too.", choices=("all", "none"))
    bench_seed: int = setting(0, "For the wearer's gaze and head.", within=(0, 2**31))
