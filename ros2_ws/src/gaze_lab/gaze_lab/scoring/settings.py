"""Which language model judges: one on an OpenAI-compatible server, or one in this process."""

from dataclasses import dataclass

from gaze_core.errors import InputError
from gaze_core.settings import Settings, setting
from gaze_lab.structured_output.schema import FormFiller
from gaze_lab.structured_output.served_chat_model import ServedModel


@dataclass(frozen=True)
class JudgeSettings(Settings):
    """Judge"""

    judges: str = setting(
        "none",
        "GazeVLM's comparison of two answers, GLARIFY's check of one's facts, or both.",
        choices=("none", "pairwise", "factual", "both"),
    )
    judge_model: str = setting(
        "", "The server's name for its model; without a server, a chat model's name or folder."
    )
    judge_url: str = setting("", "An OpenAI-compatible server, such as http://127.0.0.1:8000/v1.")
    judge_key_variable: str = setting("", "The environment variable that holds the server's key.")
    judge_timeout_s: float = setting(120.0, "Longest wait for one reply.", within=(0.1, 3600))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.judges != "none" and not self.judge_model:
            raise InputError("A judge needs a judge_model.")


def load_judge(settings: JudgeSettings) -> FormFiller:
    if settings.judge_url:
        return ServedModel(
            "judge", settings.judge_url, settings.judge_model,
            settings.judge_key_variable, settings.judge_timeout_s,
        )  # fmt: skip
    from gaze_lab.structured_output.local_chat_model import LocalChatModel

    return LocalChatModel(settings.judge_model)
