"""Token timing for a baseline's streamed reply."""

import time

from gaze_core.language import has_a_word


class ReplyTimer:
    """Records when each token arrives, in milliseconds since the timer was created."""

    def __init__(self) -> None:
        self._started_s = time.perf_counter()
        self._tokens: list[tuple[float, str]] = []
        self.prompt_tokens = 0

    def add_token(self, text: str) -> None:
        """Record a token. `text` is all of the reply so far."""
        self._tokens.append(((time.perf_counter() - self._started_s) * 1000, text))

    @property
    def text(self) -> str:
        return self._tokens[-1][1].strip()

    @property
    def first_token_ms(self) -> float:
        return self._tokens[0][0]

    @property
    def first_word_ms(self) -> float:
        return next((ms for ms, text in self._tokens if has_a_word(text)), self.last_token_ms)

    @property
    def last_token_ms(self) -> float:
        return self._tokens[-1][0]

    @property
    def tokens_a_second(self) -> float:
        """The decoding rate after the first token, or NaN for a reply of one token."""
        steps = len(self._tokens) - 1
        return 1000 * steps / (self.last_token_ms - self.first_token_ms) if steps else float("nan")
