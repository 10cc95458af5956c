"""Word error and word-time error on the real voices of Video Localized Narratives."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiwer
import numpy as np
import soxr

from benchmarks.result_files import ResultFile, parse_data_folder, print_table
from gaze_core.records import AudioChunk
from gaze_tracker.recordings.media_readers import read_audio_chunks
from speech.asr.transcriber import Transcriber
from speech.settings import SpeechSettings

MODELS = ("openai/whisper-tiny", "openai/whisper-base")
RATES_HZ = (48_000, 8_000)


def voiced_narratives(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("vidlns/*.jsonl")):
        for line in path.read_text().splitlines():
            for narrative in json.loads(line)["actor_narratives"]:
                if (folder / narrative["recording_filename"]).exists():
                    yield narrative


def score_transcription(
    transcriber: Transcriber, folder: Path, narrative: Any, rate_hz: int
) -> dict[str, Any]:
    chunks = list(read_audio_chunks(folder / narrative["recording_filename"]))
    sound = soxr.resample(np.concatenate([c.samples for c in chunks]), chunks[0].rate_hz, rate_hz)
    step = rate_hz // 50
    stream = (
        AudioChunk(at * 10**9 // rate_hz, rate_hz, sound[at : at + step])
        for at in range(0, len(sound), step)
    )
    heard = [
        (plain, word.start_ns / 1e6, word.end_ns / 1e6)
        for utterance in transcriber.utterances(stream)
        for word in utterance.words
        for plain in _plain(word.text)
    ]
    said = [
        (plain, word["start_ms"], word["end_ms"])
        for word in narrative["time_alignment"]
        for plain in _plain(word["referenced_word"])
    ]
    text = " ".join(word[0] for word in heard)
    pairs = [
        (said[part.ref_start_idx + i], heard[part.hyp_start_idx + i])
        for part in jiwer.process_words(" ".join(word[0] for word in said), text).alignments[0]
        if part.type == "equal"
        for i in range(part.ref_end_idx - part.ref_start_idx)
    ]
    return {
        **word_errors(narrative["caption"], text),
        "start_error_ms": [round(ours[1] - truth[1]) for truth, ours in pairs],
        "end_error_ms": [round(ours[2] - truth[2]) for truth, ours in pairs],
    }


def word_errors(said: str, heard: str) -> dict[str, int]:
    found = jiwer.process_words(" ".join(_plain(said)), " ".join(_plain(heard)))
    errors = found.substitutions + found.deletions + found.insertions
    return {"words": len(_plain(said)), "errors": errors}


def _plain(text: str) -> list[str]:
    kept = (c if c.isalnum() else "" if c in "'’" else " " for c in text.lower())
    return "".join(kept).replace("gray", "grey").replace("colour", "color").split()


def main() -> None:
    folder, rows = parse_data_folder(__doc__), ResultFile("speech")
    table: list[list[object]] = []
    for model in MODELS:
        transcriber = Transcriber(SpeechSettings(whisper=model))
        for rate_hz in RATES_HZ:
            for narrative in voiced_narratives(folder):
                key = {"model": model, "rate_hz": rate_hz, "voice": narrative["recording_filename"]}
                if not rows.where(**key):
                    rows.add(**key, **score_transcription(transcriber, folder, narrative, rate_hz))
            group = rows.where(model=model, rate_hz=rate_hz)
            words = sum(row["words"] for row in group)
            cells = [
                model,
                rate_hz,
                len(group),
                words,
                f"{sum(r['errors'] for r in group) / words:.1%}",
            ]
            for edge in ("start_error_ms", "end_error_ms"):
                errors = np.abs(np.concatenate([row[edge] for row in group]))
                cells.append("{:.0f} / {:.0f}".format(*np.percentile(errors, [50, 90])))
            table.append(cells)
    header = ["Model", "Hz", "Voices", "Words", "Word error"]
    print_table([*header, "Start, ms (median / 90%)", "End, ms (median / 90%)"], table)


if __name__ == "__main__":
    main()
