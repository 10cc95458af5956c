"""Settings for reading and writing recordings, and for other drivers' topics."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting


@dataclass(frozen=True)
class SourceSettings(Settings):
    """Recordings"""

    recording: str = setting(
        "", "A bag, a vendor's folder, a video, a photograph, or a folder of files."
    )
    gaze: str = setting("", "The gaze table of a video or photograph.")
    audio: str = setting("", "Its sound, if that is not in the video.")
    questions: str = setting(
        "",
        "A file of timed questions, used in place of any speech. "
        "A folder's own questions.csv or questions.jsonl is found without it.",
    )
    utterances: str = setting(
        "auto",
        "Use a bag's recorded utterances, or transcribe the sound. auto prefers the recorded ones.",
        choices=("auto", "recorded", "transcribe"),
    )


@dataclass(frozen=True)
class GazeTableSettings(Settings):
    """Gaze tables"""

    time_unit: str = setting(
        "auto", "Unit of the time column.", choices=("auto", "s", "ms", "us", "ns")
    )
    time_zero: str = setting(
        "video",
        "Whether the first frame is at time 0 of the table, or at its first row.",
        choices=("video", "first_row"),
    )
    gaze_unit: str = setting("auto", "Unit of x and y.", choices=("auto", "px", "fraction"))
    gaze_origin: str = setting(
        "auto", "The corner that x and y count from.", choices=("auto", "top_left", "bottom_left")
    )


@dataclass(frozen=True)
class TopicSettings(Settings):
    """Other drivers' topics"""

    image_topic: str = setting("", "Raw or compressed scene images.")
    camera_info_topic: str = setting("", "Their calibration, if not camera_info beside them.")
    gaze_topic: str = setting(
        "", "Gaze: a GazeSample, PointStamped, Vector3Stamped or PoseStamped."
    )
    audio_topic: str = setting("", "Sound, as gaze_interfaces/AudioChunk.")

    def camera_info_topic_for(self, image_topic: str) -> str:
        """The topic named, else the one where ROS camera drivers put it."""
        parent = image_topic.removesuffix("/compressed").rpartition("/")[0]
        return self.camera_info_topic or f"{parent}/camera_info"


@dataclass(frozen=True)
class ExternalGazeSettings(Settings):
    """Other drivers' gaze"""

    gaze_point: str = setting(
        "auto",
        "What a PointStamped holds: a place from the image's top left, or a point in space.",
        choices=("auto", "px", "fraction", "metres"),
    )
    gaze_axes: str = setting(
        "auto",
        "The scene camera's axes, for gaze in space. x, y and z are: optical, right down ahead; "
        "ros, ahead left up; unity, right up ahead; openxr, right up back.",
        choices=("auto", "optical", "ros", "unity", "openxr"),
    )
    gaze_depth_m: float = setting(
        1.0, "How far along a PoseStamped's ray the thing is taken to be.", within=(0.05, 1000)
    )


@dataclass(frozen=True)
class RecordSettings(Settings):
    """Recording"""

    record: str = setting("", "A new folder in which to record an MCAP bag.")


@dataclass(frozen=True)
class RecordFramesSettings(Settings):
    """Recorded frames"""

    record_frames: str = setting(
        "all",
        "compact keeps the frames of each question exactly, and otherwise five small ones "
        "a second. It is the default in a study.",
        choices=("all", "compact"),
    )


SOURCE_GROUPS = (SourceSettings, GazeTableSettings, TopicSettings, ExternalGazeSettings)
