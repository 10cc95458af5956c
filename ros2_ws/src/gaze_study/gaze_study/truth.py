"""Turns a conversation's annotations into ground truth, with each question's scoring rule."""

from collections.abc import Container, Iterator, Sequence

from gaze_core.nlu import Act, Kind, parse
from gaze_core.scoring.ground_truth import GroundTruth
from gaze_core.scoring.object_names import category_of
from gaze_study.annotations import QuestionAnnotation


def ground_truths(
    marks: Sequence[QuestionAnnotation], asked_back: Container[int] = ()
) -> list[GroundTruth]:
    """Convert the annotations of one conversation, given in the order asked.

    A question that asks for a name accepts any usual name of the object. The answer to any other
    question must contain the coder's exact words. "|" separates several accepted answers.
    `asked_back` is as in `naming_questions`.
    """
    naming = naming_questions([mark.transcript for mark in marks], asked_back)
    return [_ground_truth(m.answer, is_naming) for m, is_naming in zip(marks, naming, strict=True)]


def naming_questions(transcripts: Sequence[str], asked_back: Container[int]) -> Iterator[bool]:
    """Yield whether each utterance asks for a name, in its own words or by repeating a question.

    A correction, a choice and "and this one?" repeat the last question. `asked_back` holds the
    indices of the utterances to which askgaze replied with a question.
    """
    last_asks_for_name = awaits_choice = False
    for index, transcript in enumerate(transcripts):
        intent = parse(transcript)
        is_thanks = intent.act_in_reply in (Act.ACCEPT, Act.ACKNOWLEDGE)
        is_request = intent.act in (Act.ASK, Act.COMMAND)
        if is_request or (intent.act_in_reply is Act.CHATTER and not awaits_choice):
            last_asks_for_name = intent.kind is Kind.NAME
        awaits_choice = index in asked_back or (awaits_choice and is_thanks)
        yield last_asks_for_name


def _ground_truth(answer: str, asks_for_name: bool) -> GroundTruth:
    if answer and asks_for_name:
        names = GroundTruth(answer=answer).accepted or [answer]
        return GroundTruth("object", " | ".join(map(category_of, names)), f"It is a {names[0]}.")
    return GroundTruth("words" if answer else "", answer, answer)
