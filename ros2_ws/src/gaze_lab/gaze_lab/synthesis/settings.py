"""What a user chooses about a training set."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class SynthesisSettings(Settings):
    """Synthesis"""

    held_back: float = setting(
        0.05, "Share of the videos or photographs whose examples are for testing.", within=(0, 1)
    )
    synthesis_seed: int = setting(0, "The same seed gives the same examples.", within=(0, 2**31))
    photographs: int = setting(
        400, "Photographs: use at most so many, since each must be encoded.", within=(1, 10**7)
    )
    attempts: int = setting(
        1700, "Photographs: questions to simulate; not all survive.", within=(1, 10**7)
    )
    leave_out: str = setting("", "Photographs: categories never to ask about or name, with commas.")
    teacher: str = setting(
        "",
        "Photographs: a model that answers open questions about a thing once it is named. "
        "Without one, training may make a model forget how to answer those.",
    )


@dataclass(frozen=True)
class WriterSettings(Settings):
    """Writer of questions and reasoning"""

    writer_model: str = setting(
        "", "Narratives: the server's name for its model; without a server, a chat model's name."
    )
    writer_url: str = setting("", "An OpenAI-compatible server, such as http://127.0.0.1:8000/v1.")
    writer_key_variable: str = setting("", "The environment variable that holds the server's key.")
    writer_timeout_s: float = setting(120.0, "Longest wait for one reply.", within=(0.1, 3600))
    writer_requests: int = setting(4, "Videos that a server works on at once.", within=(1, 256))
    writer_tokens: int = setting(700, "Longest reply, in tokens.", within=(1, 32768))
    writer_tries: int = setting(3, "Invalid replies to take before giving one up.", within=(1, 20))
