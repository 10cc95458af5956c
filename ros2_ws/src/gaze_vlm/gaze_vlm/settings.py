"""What a user chooses about the method and the model."""

from dataclasses import dataclass

from gaze_core.settings import Settings, setting
from gaze_vlm.registries import METHODS


@dataclass(frozen=True)
class MethodSettings(Settings):
    """Method"""

    method: str = setting(
        "referent",
        "What the model sees: the thing meant, the whole frame, GazeVLM's region, "
        "a thumbnail and that region, or whole frames with GLARIFY's heatmaps.",
        choices=METHODS,
    )
    fit: str = setting(
        "outline",
        "referent: fit the view to the thing's outline, or only to the spread of the gaze.",
        choices=("outline", "gaze"),
    )
    context: float = setting(
        0.2, "referent: room around the thing, as a share of its length.", within=(0, 10)
    )
    min_view_deg: float = setting(
        14.0, "referent: least side of an outline's view.", within=(0, 170)
    )
    unfitted_view_deg: float = setting(
        21.0, "referent: least side of a view without an outline.", within=(0, 170)
    )
    scene_questions: str = setting(
        "whole_frame",
        'referent, glarify: what a question such as "where am I?" is shown.',
        choices=("whole_frame", "gaze"),
    )
    segmenter: str = setting(
        "facebook/sam2.1-hiera-tiny", "referent: the SAM 2 that finds outlines."
    )
    segmenter_px: int = setting(
        224,
        "referent: the side of its input, rounded down to a multiple of 32.",
        within=(224, 1024),
    )
    checkpoint: str = setting(
        "", "glarify: the --out of askgaze train. Without it, the one that ships for the model."
    )
    glarify_views: str = setting(
        "primary",
        "glarify: the primary keyframe, that and the thing's crop, "
        "or every keyframe with its own gaze, as published.",
        choices=("primary", "primary_and_crop", "keyframes"),
    )
    glarify_gaze: str = setting(
        "referents",
        "glarify: the primary keyframe's heatmap is of the looks at the thing meant, "
        "weighted by the words; or of all the gaze.",
        choices=("referents", "all"),
    )
    glarify_reading: str = setting(
        "base",
        "glarify: a question that asks to read goes to the base model, with the frame and "
        "referent's crop; or to the checkpoint like any other.",
        choices=("base", "checkpoint"),
    )
    max_reasoning_tokens: int = setting(
        256, "glarify: longest reasoning, after which it must answer.", within=(1, 4096)
    )
    question_as: str = setting(
        "text", "Qwen2.5-Omni can be given a spoken question's sound.", choices=("text", "audio")
    )
    frame_px: int = setting(
        0, "If above 0, shrink the frame to this square before cropping.", within=(0, 8192)
    )
    thumbnail_px: int = setting(
        0, "Side of two_scale's thumbnail; 0 takes the model's preset.", within=(0, 2048)
    )
    max_new_tokens: int = setting(64, "Longest answer, in tokens.", within=(1, 4096))
    max_sentences: int = setting(1, "Longest answer, in sentences; 0 for any.", within=(0, 100))

    @property
    def fits_regions(self) -> bool:
        with_crop = self.method == "glarify" and self.glarify_views == "primary_and_crop"
        return self.method == "referent" or with_crop


@dataclass(frozen=True)
class ModelSettings(Settings):
    """Model"""

    model: str = setting(
        "auto",
        "A preset's name or file, a name on huggingface.co, or a folder. "
        "auto is smolvlm-256m on a CPU and qwen2.5-vl-3b on CUDA.",
    )
    device: str = setting("auto", "Where the model runs.", choices=("auto", "cpu", "cuda"))
    precision: str = setting(
        "auto",
        "auto is bfloat16 where the hardware has it.",
        choices=("auto", "float32", "bfloat16", "float16"),
    )
    encoder: str = setting(
        "auto",
        "What runs the vision encoder: an int8 graph (auto for SmolVLM on a CPU), "
        "fixed shapes (auto for Qwen2.5-VL on CUDA), or transformers unchanged.",
        choices=("auto", "int8", "static", "torch"),
    )
    decoder: str = setting(
        "auto",
        "What runs the language model: an int8 graph (auto for SmolVLM on a CPU), "
        "fixed shapes (auto on CUDA), or transformers unchanged.",
        choices=("auto", "int8", "static", "torch"),
    )
    voice: str = setting("", "Qwen2.5-Omni speaks its answers in this voice: Chelsie or Ethan.")
    threads: int = setting(0, "CPU threads; 0 for one a physical core.", within=(0, 1024))


@dataclass(frozen=True)
class ServerSettings(Settings):
    """Model on a server"""

    server_url: str = setting(
        "", "An OpenAI-compatible server to answer instead, such as http://gpu:8000/v1."
    )
    server_model: str = setting("", "The model's name there, if it serves several.")
    server_key_variable: str = setting("", "The environment variable that holds its key.")
    server_timeout_s: float = setting(
        20.0, "A question fails if the server is silent this long.", within=(0.01, 3600)
    )


MODEL_GROUPS = (MethodSettings, ModelSettings, ServerSettings)


@dataclass(frozen=True)
class LifecycleSettings(Settings):
    """VLM node"""

    start_state: str = setting(
        "active",
        "The lifecycle state that the node brings itself to.",
        choices=("active", "inactive", "unconfigured"),
    )
    work_ahead: bool = setting(
        True,
        "Encode and begin to answer while the wearer still talks. It never changes an answer.",
    )
    hang_s: float = setting(
        100.0,
        "In a live graph, a model that goes this long without a token is restarted.",
        within=(0.001, 86400),
    )
