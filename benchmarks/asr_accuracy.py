"""Word error rate and word timestamp error, on the real voices of Video Localized Narratives."""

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

CONDITIONS = {
    ("openai/whisper-tiny", "int8"): (48_000, 8_000),
    ("openai/whisper-base", "int8"): (48_000, 8_000),
    ("openai/whisper-base", "openai-whisper"): (48_000,),
}
"""Each model and engine, with the sample rates at which it gets the audio."""


def voiced_narratives(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the narratives whose audio file is present."""
    for path in sorted(folder.glob("vidlns/*.jsonl")):
        for line in path.read_text().splitlines():
            for narrative in json.loads(line)["actor_narratives"]:
                if (folder / narrative["recording_filename"]).exists():
                    yield narrative


def score_transcription(
    transcriber: Transcriber, folder: Path, narrative: Any, rate_hz: int
) -> dict[str, Any]:
    """Stream a narrative's audio at `rate_hz`, and count word errors and timestamp errors.

    Timestamp errors are in milliseconds, for the words that were recognized correctly.
    """
    chunks = list(read_audio_chunks(folder / narrative["recording_filename"]))
    samples = soxr.resample(
        np.concatenate([chunk.samples for chunk in chunks]), chunks[0].rate_hz, rate_hz
    )
    step = rate_hz // 50
    stream = (
        AudioChunk(offset * 10**9 // rate_hz, rate_hz, samples[offset : offset + step])
        for offset in range(0, len(samples), step)
    )
    hypothesis = [
        (normalized, word.start_ns / 1e6, word.end_ns / 1e6)
        for utterance in transcriber.utterances(stream)
        for word in utterance.words
        for normalized in _normalize(word.text)
    ]
    reference = [
        (normalized, word["start_ms"], word["end_ms"])
        for word in narrative["time_alignment"]
        for normalized in _normalize(word["referenced_word"])
    ]
    text = " ".join(word[0] for word in hypothesis)
    pairs = [
        (reference[part.ref_start_idx + i], hypothesis[part.hyp_start_idx + i])
        for part in jiwer.process_words(" ".join(word[0] for word in reference), text).alignments[0]
        if part.type == "equal"
        for i in range(part.ref_end_idx - part.ref_start_idx)
    ]
    return {
        **word_errors(narrative["caption"], text),
        "start_error_ms": [round(recognized[1] - truth[1]) for truth, recognized in pairs],
        "end_error_ms": [round(recognized[2] - truth[2]) for truth, recognized in pairs],
    }


def word_errors(reference: str, hypothesis: str) -> dict[str, int]:
    """Count the reference's words, and the substitutions, deletions and insertions."""
    alignment = jiwer.process_words(
        " ".join(_normalize(reference)), " ".join(_normalize(hypothesis))
    )
    errors = alignment.substitutions + alignment.deletions + alignment.insertions
    return {"words": len(_normalize(reference)), "errors": errors}


def _normalize(text: str) -> list[str]:
    characters = (c if c.isalnum() else "" if c in "'’" else " " for c in text.lower())
    return "".join(characters).replace("gray", "grey").replace("colour", "color").split()


def main() -> None:
    folder, results = parse_data_folder(__doc__), ResultFile("speech")
    table: list[list[object]] = []
    for (model, engine), rates_hz in CONDITIONS.items():
        transcriber = Transcriber(SpeechSettings(whisper=model, whisper_engine=engine))
        for rate_hz in rates_hz:
            condition = {"model": model, "engine": engine, "rate_hz": rate_hz}
            for narrative in voiced_narratives(folder):
                key = condition | {"voice": narrative["recording_filename"]}
                if not results.where(**key):
                    results.add(
                        **key, **score_transcription(transcriber, folder, narrative, rate_hz)
                    )
            group = results.where(**condition)
            words = sum(row["words"] for row in group)
            error_rate = sum(row["errors"] for row in group) / words
            cells = [model, engine, rate_hz, len(group), words, f"{error_rate:.1%}"]
            for edge in ("start_error_ms", "end_error_ms"):
                errors = np.abs(np.concatenate([row[edge] for row in group]))
                cells.append("{:.0f} / {:.0f}".format(*np.percentile(errors, [50, 90])))
            table.append(cells)
    header = ["Model", "Engine", "Hz", "Voices", "Words", "Word error rate"]
    print_table(
        [*header, "Word start error, ms (median / 90%)", "Word end error, ms (median / 90%)"], table
    )


if __name__ == "__main__":
    main()
