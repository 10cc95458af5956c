"""When each word was said, from where Whisper listened as it wrote each token."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

_SMOOTHED_FRAMES = 7
_UNSPACED = re.compile("[\u0e00-\u109f\u2e80-\u9fff]")
"""Scripts such as Thai and Chinese, in which any token may begin a word."""


def token_starts(listened: NDArray[np.float32]) -> NDArray[np.int64]:
    """From tokens × heads × frames: the frame at which each token begins, never going back."""
    shares = listened / listened.sum(2, keepdims=True).clip(1e-12)
    unusual = (shares - shares.mean(0)) / shares.std(0).clip(1e-12)
    merits = median_filter(unusual, (1, 1, _SMOOTHED_FRAMES), mode="mirror").mean(1)

    # Dynamic time warping. A row's best totals are a running maximum over where it was entered.
    frames = np.arange(merits.shape[1])
    arrivals, entries = np.where(frames, -np.inf, 0), []
    stayed = np.zeros(len(frames), bool)
    for row in merits:
        sums = row.cumsum()
        gains = arrivals - sums + row
        best = np.maximum.accumulate(gains)
        entries.append((np.maximum.accumulate(np.where(gains == best, frames, 0)), stayed))
        totals = best + sums
        arrivals = np.maximum(totals, np.r_[-np.inf, totals[:-1]])
        stayed = arrivals == totals
    starts, end = [], frames[-1]
    for entered, stayed in reversed(entries):
        starts.append(entered[end])
        end = starts[-1] - (not stayed[starts[-1]])
    return np.array(starts[::-1])


def words_of(
    tokens: list[int], decode: Callable[[list[int]], str]
) -> Iterator[tuple[str, int, int]]:
    """Each word, and the span of its tokens. Marks stay with the word that they touch."""
    start = 0
    for end in range(1, len(tokens) + 1):
        word, following = decode(tokens[start:end]), decode(tokens[end : end + 3])
        parted = following[:1].isspace() or (_UNSPACED.match(following) and following[0].isalnum())
        if end == len(tokens) or (parted and not word.endswith("\ufffd")):
            yield word, start, end
            start = end
