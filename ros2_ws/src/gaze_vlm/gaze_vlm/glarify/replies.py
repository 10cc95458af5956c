"""A reply that reasons first: the reasoning, a mark, and then the answer."""

ANSWER_MARK = "\nAnswer:"


def format_reply(reasoning: str, answer: str = "") -> str:
    """The reasoning is put on one line, so that it cannot hold the mark."""
    return f"{' '.join(reasoning.split())}{ANSWER_MARK} {answer}".rstrip()


def split_reply(reply: str) -> tuple[str, str | None]:
    """The answer is None until the mark has come."""
    reasoning, mark, answer = reply.partition(ANSWER_MARK)
    return reasoning.strip(), answer if mark else None
