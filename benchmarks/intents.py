"""How often the act of people's own wordings is read rightly, as text and after speech.

The folder holds the wordings. Each corpus is split in two, by speaker where it names them. One half
was used to choose the sentence patterns and the weights of the acts, and this reports the other.
The classifier that ships has learned from two of the corpora, so for those it is trained again
without either. Speech is Piper's, and goes through the endpointer and Whisper.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import yaml

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.files.cache import cached_folder
from gaze_core.files.digests import file_digest
from gaze_core.files.jsonl import read_rows
from gaze_core.nlu import Act, Intent, parse
from gaze_core.nlu.classifier import SHIPPED_WEIGHTS
from gaze_core.records import AudioChunk, TurnKind
from gaze_lab.intent import corpora, training
from gaze_lab.intent.patterns import pattern_examples
from gaze_vlm.dialogue.policy import LastTurn, decide
from speech.asr.transcriber import Transcriber
from speech.settings import AudioSettings, SpeechSettings
from speech.tts.piper_tts import PiperTts

TRANSLATED = Path(__file__).with_name("intent_wordings.yaml")
_MAX_TEXTS, _MAX_SPOKEN, _MAX_SPOKEN_OF_MANY, _GERMAN_SAMPLE = 3000, 40, 150, 500
_REPLIES = {
    "accept": {Act.ACCEPT, Act.ACKNOWLEDGE},
    "acknowledge": {Act.ACCEPT, Act.ACKNOWLEDGE},
    "reject": {Act.REJECT, Act.CORRECT},
    "correct": {Act.CORRECT},
    "stop": {Act.STOP},
    "repeat": {Act.REPEAT},
}
"""These are read as they would be just after askgaze has spoken."""
_REQUESTS = {"ask": {Act.ASK, Act.CONTINUE}, "command": {Act.COMMAND}, "teach": {Act.TEACH}}


class Sample(NamedTuple):
    """`act` is a key of `_REPLIES` or `_REQUESTS`, or else chatter."""

    corpus: str
    act: str
    texts: list[str]
    classifier: str = ""


def samples(folder: Path) -> Iterator[Sample]:
    def held_out(texts: Iterator[str]) -> list[str]:
        return [text for text in texts if zlib.crc32(text.encode()) % 2]

    questions = (row["question"] for row in read_rows(folder / "questions.jsonl"))
    yield Sample("questions", "ask", held_out(questions))
    meetings = [row for row in read_rows(folder / "meetings.jsonl") if int(row["speaker"][-1]) % 2]
    yield Sample("meetings", "chatter", [row["text"] for row in meetings if row["basic"] == "S"])
    replies = (row["reply"] for row in read_rows(folder / "choices.jsonl"))
    yield Sample("choices", "correct", held_out(replies))
    spoken = [*corpora.robot_dialogue_examples(folder, held_out=True)]
    for act in ("accept", "reject", "stop"):
        yield Sample("robot_dialogue", act, [each.text for each in spoken if each.labels[0] == act])
    typed, unseen = [*corpora.assistant_examples(folder)], _trained_on_one_corpus(folder)
    for act in ("accept", "acknowledge", "reject", "stop", "repeat"):
        texts = held_out(each.text for each in typed if each.labels[0] == act)
        yield Sample("assistant", act, texts, unseen)
    english = {
        row["text"] for row in read_rows(folder / "robot_commands.jsonl") if row["language"] == "en"
    }
    orders = [each for each in corpora.robot_command_examples(folder) if each.labels != ("teach",)]
    for name, is_english in (("robot_commands", True), ("robot_commands, Italian", False)):
        texts = held_out(each.text for each in orders if (each.text in english) == is_english)
        yield Sample(name, "command", texts, unseen)
    lessons = [each.text for each in corpora.robot_command_examples(folder) if each not in orders]
    yield Sample("robot_commands", "teach", lessons, unseen)


def is_right(intent: Intent, act: str) -> bool:
    if act in _REPLIES:
        return intent.act_in_reply in _REPLIES[act]
    return intent.act in _REQUESTS[act] if act in _REQUESTS else _is_ignored(intent)


def score(sample: Sample, texts: list[str]) -> dict[str, object]:
    """An empty text, of which nothing was heard, is ignored. That is right only for chatter."""
    intents = [parse(text, sample.classifier) for text in texts if text]
    unheard, silent = len(texts) - len(intents), (TurnKind.IGNORED, TurnKind.ACKNOWLEDGEMENT)
    return {
        "count": len(texts),
        "right": sum(is_right(each, sample.act) for each in intents)
        + unheard * (sample.act == "chatter"),
        "ignored": sum(map(_is_ignored, intents)) + unheard,
        "unanswered_in_conversation": sum(decide(o, LastTurn(), True) in silent for o in intents)
        + unheard,
        "plain_yes": sum(each.is_plain_yes for each in intents),
        "acts": dict(Counter(each.act.value for each in intents).most_common()),
    }


def heard(text: str) -> str:
    voice, transcriber = _speech()
    audio = voice.say(text)
    samples = np.pad(audio.samples, audio.rate_hz // 2)
    return " ".join(o.text for o in transcriber.utterances([AudioChunk(0, audio.rate_hz, samples)]))


def _is_ignored(intent: Intent) -> bool:
    return decide(intent, None, may_be_overheard=True) is TurnKind.IGNORED


@cache
def _speech() -> tuple[PiperTts, Transcriber]:
    return PiperTts(AudioSettings.piper_voice), Transcriber(SpeechSettings())


def _trained_on_one_corpus(folder: Path) -> str:
    def train(out: Path) -> None:
        examples = [*pattern_examples(), *corpora.robot_dialogue_examples(folder)]
        training.write_weights(out / "weights", training.fit(training.encode(examples)))

    return str(cached_folder(f"intents-{file_digest(SHIPPED_WEIGHTS)[:16]}", train) / "weights")


def _some(texts: list[str], count: int) -> list[str]:
    return Random(0).sample(texts, min(count, len(texts)))


def main() -> None:
    folder, results = parse_data_folder(__doc__), ResultFile("intents")
    public = [*samples(folder)]
    translated = [
        Sample(language, act, texts.split(" | "))
        for language, by_act in yaml.safe_load(TRANSLATED.read_text()).items()
        for act, texts in by_act.items()
    ]
    german = _some([row["text"] for row in read_rows(folder / "german.jsonl")], _GERMAN_SAMPLE)
    jobs = [
        (each, "text") for each in (*public, *translated, Sample("german", "unlabelled", german))
    ]
    jobs += [(each, "speech") for each in public if "Italian" not in each.corpus]
    for sample, form in jobs:
        if not results.where(corpus=sample.corpus, act=sample.act, form=form):
            texts = _some(sample.texts, _MAX_TEXTS)
            if form == "speech":
                count = _MAX_SPOKEN_OF_MANY if len(texts) == _MAX_TEXTS else _MAX_SPOKEN
                texts = [*map(heard, texts[:count])]
            results.add(corpus=sample.corpus, act=sample.act, form=form, **score(sample, texts))
    keys = "right", "ignored", "unanswered_in_conversation", "plain_yes"
    rows = [
        [
            r["corpus"],
            r["act"],
            r["form"],
            r["count"],
            *(f"{100 * r[k] / r['count']:.1f}" for k in keys),
        ]
        for r in results.where()
    ]
    print_table(["Corpus", "Act", "Form", "Count", *(f"{key}, %" for key in keys)], rows)


if __name__ == "__main__":
    main()
