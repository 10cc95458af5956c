"""Word timestamps from Whisper's cross-attention, aligned to the audio by dynamic time warping."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

_MEDIAN_FILTER_FRAMES = 7
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u109f\u2e80-\u9fff]")
"""Scripts such as Thai and Chinese, in which any token may begin a word."""


def token_start_frames(cross_attention: NDArray[np.float32]) -> NDArray[np.int64]:
    """Each token's first frame, never decreasing, from weights of shape (tokens, heads, frames)."""
    weights = cross_attention / cross_attention.sum(2, keepdims=True).clip(1e-12)
    z_scores = (weights - weights.mean(0)) / weights.std(0).clip(1e-12)
    scores = median_filter(z_scores, (1, 1, _MEDIAN_FILTER_FRAMES), mode="mirror").mean(1)

    # The warping is vectorised by token: its best total at each frame is a running maximum over
    # the frames at which the path may enter its row.
    frames = np.arange(scores.shape[1])
    entry_totals, backpointers = np.where(frames, -np.inf, 0), []
    same_frame = np.zeros(len(frames), bool)
    for row in scores:
        sums = row.cumsum()
        gains = entry_totals - sums + row
        best = np.maximum.accumulate(gains)
        entry_frames = np.maximum.accumulate(np.where(gains == best, frames, 0))
        backpointers.append((entry_frames, same_frame))
        totals = best + sums
        entry_totals = np.maximum(totals, np.r_[-np.inf, totals[:-1]])
        same_frame = entry_totals == totals
    starts, end = [], frames[-1]
    for entry_frames, same_frame in reversed(backpointers):
        starts.append(entry_frames[end])
        end = starts[-1] - (not same_frame[starts[-1]])
    return np.array(starts[::-1])


def split_words(
    tokens: list[int], decode: Callable[[list[int]], str]
) -> Iterator[tuple[str, int, int]]:
    """Yield each word, with its punctuation, and the start and end of its slice of `tokens`."""
    start = 0
    for end in range(1, len(tokens) + 1):
        word, following = decode(tokens[start:end]), decode(tokens[end : end + 3])
        is_boundary = following[:1].isspace() or (
            _UNSPACED_SCRIPT.match(following) and following[0].isalnum()
        )
        # A replacement character means that the token ends inside a UTF-8 sequence.
        if end == len(tokens) or (is_boundary and not word.endswith("\ufffd")):
            yield word, start, end
            start = end
