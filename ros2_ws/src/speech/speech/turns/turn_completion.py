"""Rule-based end-of-turn detection: whether an English partial transcript is a complete question.

Whisper ends nearly any fragment of a question with "?", so that mark alone proves nothing.
"""

import re
from dataclasses import replace

from gaze_core.records import Utterance, Word
from speech.settings import SpeechSettings

_WH_WORD = "what|which|who|whose|where|when|why|how"
_BE = "is|are|was|were"
_AUXILIARY = "do|does|did|can|could|should|would|will|has|have|am"
_PRONOUN = (
    "(this|that|these|those|it|they|he|she)( (thing|things|one|ones))?( over)?( here| there)?"
)
_PREPOSITION = "of|for|from|at|to|with|in|on|about|like|into|by|as|over"
_NEVER_LAST = (
    "the|a|an|my|your|our|their|its|any|some|and|or|but|than|if|because|whether|very|i|we"
    "|um|umm|uh|er|erm|hmm"
)
# Questions that are complete although `_UNFINISHED` matches them, such as "what is this for".
_COMPLETE_EXCEPTIONS = re.compile(
    rf"({_WH_WORD}) (\w+ )?{_PRONOUN} ({_BE}|do|does)$|(where|who) am i$|where are we$"
    rf"|({_WH_WORD}) .*(made|used|looking|come|comes|going|look|{_PRONOUN}) ({_PREPOSITION})$"
    rf"|({_WH_WORD}) .*({_PRONOUN}|i|we) (\w+ )?(do|have)$|{_PRONOUN} on$"
)
_UNFINISHED = re.compile(
    rf"\b({_NEVER_LAST}|{_PREPOSITION}|{_WH_WORD}|{_BE}|{_AUXILIARY})$"
    rf"|\b({_AUXILIARY}) (you|{_PRONOUN})$|(^|\bwhy |\band )({_BE}) ({_PRONOUN}|there)$"
    r"|\b(tell me|you know|you tell|(what|which) (kind|sort|type|colou?r)|how (many|much|\w+))$"
    r"|\b(bigger|smaller|better|same|more|less)$"
    rf"|\b(me|know) ({_WH_WORD}) (\w+ )?{_PRONOUN}$|\bthe \w+ ({_BE})$"
)
# "What is the name" is grammatical, but usually continues with "of".
_MAY_CONTINUE = re.compile(rf"\b({_WH_WORD})( \w+)* ({_BE}|{_AUXILIARY}) the \w+$")


def endpoint_silence_s(text: str, settings: SpeechSettings) -> float:
    """The seconds of silence after `text` that end the turn. Other languages get the default."""
    default_s, words = settings.end_silence_s, _last_clause(text)
    if not _is_english(settings):
        return default_s
    if text.endswith((",", "...", "-")) or _is_unfinished(words):
        return max(default_s, settings.unfinished_silence_s)
    is_complete = text.endswith("?") and len(words.split()) > 2 and not _MAY_CONTINUE.search(words)
    return min(default_s, settings.complete_silence_s) if is_complete else default_s


def strip_hesitation_marks(transcript: Utterance, settings: SpeechSettings) -> Utterance:
    """Remove the punctuation that Whisper puts at a pause, as in "What is the name of? that"."""
    words = list(transcript.words)
    for index, word in enumerate(words[:-1] if _is_english(settings) else ()):
        if _is_unfinished(_last_clause(_join_words(words[: index + 1]))):
            words[index] = replace(word, text=word.text.rstrip(".?!"))
    if words == list(transcript.words):
        return transcript
    return replace(transcript, text=_join_words(words), words=tuple(words))


def _join_words(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _is_english(settings: SpeechSettings) -> bool:
    return settings.language.strip().lower() == "en"


def _last_clause(text: str) -> str:
    clause = re.split(r"[.?!,] ", text.lower().replace("’", "'"))[-1]
    return " ".join(re.findall(r"\w+", clause.replace("'s", " is").replace("'re", " are")))


def _is_unfinished(words: str) -> bool:
    return bool(_UNFINISHED.search(words) and not _COMPLETE_EXCEPTIONS.search(words))
