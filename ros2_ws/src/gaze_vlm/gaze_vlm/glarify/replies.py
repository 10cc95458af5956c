"""The format of a reply that reasons first: the reasoning, a marker, and then the answer."""

ANSWER_MARKER = "\nAnswer:"


def format_reply(reasoning: str, answer: str = "") -> str:
    """Join reasoning and answer. The reasoning is put on one line, so it cannot hold the marker."""
    return f"{' '.join(reasoning.split())}{ANSWER_MARKER} {answer}".rstrip()


def split_reply(reply: str) -> tuple[str, str | None]:
    """Split a reply into reasoning and answer. The answer is None until the marker appears."""
    reasoning, marker, answer = reply.partition(ANSWER_MARKER)
    return reasoning.strip(), answer if marker else None
