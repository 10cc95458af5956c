"""When each token of a rival's reply came."""

import time

from gaze_core.language import has_a_word


class Reply:
    """Its clock starts when it is made."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._tokens: list[tuple[float, str]] = []
        self.prompt_tokens = 0

    def grew(self, text: str) -> None:
        self._tokens.append(((time.perf_counter() - self._started) * 1000, text))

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
        steps = len(self._tokens) - 1
        return 1000 * steps / (self.last_token_ms - self.first_token_ms) if steps else float("nan")
