"""The dialogue: how an utterance relates to the turns before it. It does no I/O."""

from gaze_vlm.dialogue.conversation import Conversation
from gaze_vlm.dialogue.turn import Turn

__all__ = ["Conversation", "Turn"]
