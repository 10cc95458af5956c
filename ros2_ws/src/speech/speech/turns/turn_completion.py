"""Whether the words before a pause are a whole question, by rules of English.

Whisper ends nearly any fragment of a question with "?", so that mark alone proves nothing.
"""

import re
from dataclasses import replace

from gaze_core.records import Utterance, Word
from speech.settings import SpeechSettings

_ASKING = "what|which|who|whose|where|when|why|how"
_BE = "is|are|was|were"
_HELPING = "do|does|did|can|could|should|would|will|has|have|am"
_THING = "(this|that|these|those|it|they|he|she)( (thing|things|one|ones))?( over)?( here| there)?"
_PLACING = "of|for|from|at|to|with|in|on|about|like|into|by|as|over"
_NEVER_LAST = (
    "the|a|an|my|your|our|their|its|any|some|and|or|but|than|if|because|whether|very|i|we"
    "|um|umm|uh|er|erm|hmm"
)
_ENDS_WELL = re.compile(
    rf"({_ASKING}) (\w+ )?{_THING} ({_BE}|do|does)$|(where|who) am i$|where are we$"
    rf"|({_ASKING}) .*(made|used|looking|come|comes|going|look|{_THING}) ({_PLACING})$"
    rf"|({_ASKING}) .*({_THING}|i|we) (\w+ )?(do|have)$|{_THING} on$"
)
_BREAKS_OFF = re.compile(
    rf"\b({_NEVER_LAST}|{_PLACING}|{_ASKING}|{_BE}|{_HELPING})$"
    rf"|\b({_HELPING}) (you|{_THING})$|(^|\bwhy |\band )({_BE}) ({_THING}|there)$"
    r"|\b(tell me|you know|you tell|(what|which) (kind|sort|type|colou?r)|how (many|much|\w+))$"
    r"|\b(bigger|smaller|better|same|more|less)$"
    rf"|\b(me|know) ({_ASKING}) (\w+ )?{_THING}$|\bthe \w+ ({_BE})$"
)
_MAY_GO_ON = re.compile(rf"\b({_ASKING})( \w+)* ({_BE}|{_HELPING}) the \w+$")


def endpoint_silence_s(text: str, settings: SpeechSettings) -> float:
    """How long a silence after `text` ends the wearer's turn."""
    usual_s, words = settings.end_silence_s, _last_clause(text)
    if not _in_english(settings):
        return usual_s
    if text.endswith((",", "...", "-")) or _breaks_off(words):
        return max(usual_s, settings.unfinished_silence_s)
    is_whole = text.endswith("?") and len(words.split()) > 2 and not _MAY_GO_ON.search(words)
    return min(usual_s, settings.complete_silence_s) if is_whole else usual_s


def mended(heard: Utterance, settings: SpeechSettings) -> Utterance:
    """Without the marks that Whisper puts at a hesitation, as in "What is the name of? that"."""
    words = list(heard.words)
    for place, word in enumerate(words[:-1] if _in_english(settings) else ()):
        if _breaks_off(_last_clause(_text_of(words[: place + 1]))):
            words[place] = replace(word, text=word.text.rstrip(".?!"))
    return (
        heard if words == [*heard.words] else replace(heard, text=_text_of(words), words=(*words,))
    )


def _text_of(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _in_english(settings: SpeechSettings) -> bool:
    return settings.language.strip().lower() == "en"


def _last_clause(text: str) -> str:
    clause = re.split(r"[.?!,] ", text.lower().replace("’", "'"))[-1]
    return " ".join(re.findall(r"\w+", clause.replace("'s", " is").replace("'re", " are")))


def _breaks_off(words: str) -> bool:
    return bool(_BREAKS_OFF.search(words) and not _ENDS_WELL.search(words))
