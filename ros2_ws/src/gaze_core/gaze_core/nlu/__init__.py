"""Rule-based understanding of utterances. Each language's words are a file in `languages/`."""

from gaze_core.nlu.descriptions import Description
from gaze_core.nlu.intents import Intent, parse
from gaze_core.nlu.pointing import PointingWord, pointing_words

__all__ = ["Description", "Intent", "PointingWord", "parse", "pointing_words"]
