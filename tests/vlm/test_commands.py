"""Commands, from the wearer's words to what a robot receives. The nodes are left out."""

from dataclasses import replace
from random import Random

import pytest

from command_dialogues import KILLS, WORDINGS, Step, dialogue, unearned_confirmations
from gaze_core import images
from gaze_core.clock import to_ns
from gaze_core.nlu import Action, parse
from gaze_core.outcomes import failure_of
from gaze_core.records import Command, CommandState, Failure, GazeSample, Utterance
from gaze_core.restart_state import RestartState
from gaze_tracker.queries import QueryBuilder
from gaze_tracker.sync.command_gate import CommandGate
from gaze_vlm.answerer import answer
from gaze_vlm.dialogue import Conversation
from gaze_vlm.models.interface import NoModel
from gaze_vlm.settings import MethodSettings
from making import said, texture

FRAME, SETTINGS = images.frame_from_rgb(0, texture(160, 120)), MethodSettings(fit="gaze")
BUILDER = QueryBuilder.pick({"head_motion": "ignore", "keyframes": 1})


class Rig:
    """A synchronizer's gate and a VLM's conversation, with a queue between them."""

    def __init__(self, live=True):
        self.log, self.queue, self._state, self._live = [], [], RestartState(None), live
        self.now_s, self._count, self._is_first = 0.0, 0, True
        self.gate, self._conversation = self._new_gate(), Conversation()

    @property
    def received(self):
        return [(each.action, each.state) for each in self.log if isinstance(each, Command)]

    def hear(self, text):
        """Gaze moves from the left to the right during the words."""
        utterance = said(self.now_s + 1, text)
        start_ns, end_ns = utterance.start_ns - to_ns(0.2), utterance.end_ns
        stamps_ns = range(start_ns, end_ns, to_ns(0.03))
        gaze = [GazeSample(t, 0.2 if t < end_ns - to_ns(0.25) else 0.8, 0.5) for t in stamps_ns]
        self._count, self.now_s = self._count + 1, end_ns / 1e9
        query = BUILDER.build(f"q{self._count}", utterance, [replace(FRAME, stamp_ns=end_ns)], gaze)
        self.gate.add_utterance(query.id, utterance, query.intent)
        self.queue.append(replace(query, starts_conversation=self._is_first))
        self._is_first = False

    def answer_next(self):
        outcome = answer(self.queue.pop(0), NoModel(), SETTINGS, conversation=self._conversation)
        return self.gate.add_answer(outcome, to_ns(self.now_s))

    def say(self, text):
        self.hear(text)
        return self.answer_next()

    def wait(self, length_s):
        self.now_s += length_s
        self.gate.tick(to_ns(self.now_s))

    def kill(self, kind):
        if kind == "kill vlm":
            self._conversation = Conversation()
            self.gate.cancel_proposal()
            for query in self.queue[:1]:
                self.gate.add_answer(failure_of(query, Failure.INTERRUPTED, ""), to_ns(self.now_s))
            del self.queue[:1]
        else:
            self.gate, self.queue, self._is_first = self._new_gate(), [], True
            self.gate.cancel_from_before_restart()

    def _new_gate(self):
        return CommandGate(self.log.append, self._state, self._live)


PROPOSED, CONFIRMED, CANCELLED = (("put", state) for state in CommandState)
STOP = "stop", "cancelled"


def proposing(live=True):
    rig = Rig(live)
    assert rig.say("Put that there.").text == "This, over there?"
    return rig


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("yes", WORDINGS["yes"])
def test_a_yes_confirms_the_proposal_once(yes, live):
    rig = proposing(live)
    confirmation, again = rig.say(yes), rig.say(yes)
    assert rig.received == [PROPOSED, CONFIRMED]
    assert replace(rig.log[0], state=CommandState.CONFIRMED) == rig.log[1] == confirmation.command
    assert (confirmation.turn, confirmation.objects) == ("confirmation", ())
    assert again.command is None


@pytest.mark.parametrize(
    "text",
    [text for kind in ("refusal", "negation", "chatter", "question") for text in WORDINGS[kind]],
)
def test_anything_else_cancels_it_and_a_later_yes_does_not_bring_it_back(text):
    rig = proposing()
    assert rig.say(text).command.state == "cancelled"
    assert rig.say("Yes.").command is None
    assert [each for each in rig.received if each != STOP] == [PROPOSED, CANCELLED]


@pytest.mark.parametrize(
    "text", [*WORDINGS["negation"], *WORDINGS["question"], "I put that there."]
)
def test_a_negation_a_question_or_a_report_is_no_command(text):
    rig = Rig()
    assert rig.say(text).command is None
    assert set(rig.received) <= {STOP}


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_correction_cancels_the_command_and_makes_a_new_proposal(is_confirmed):
    rig = proposing()
    if is_confirmed:
        rig.say("Yes.")
    corrected = rig.say("No, over there.").command
    assert rig.received[1 + is_confirmed :] == [CANCELLED, PROPOSED]
    assert (corrected.replaces, corrected.utterance) == ("q1", "Put that there.")
    assert rig.say("Yes.").command.id == corrected.id != "q1"


def test_a_proposal_can_be_heard_again_and_then_confirmed():
    rig = proposing()
    again = rig.say("Say that again.")
    assert (again.turn, again.text) == ("repeat", "This, over there?")
    rig.say("Yes.")
    assert rig.received == [PROPOSED, CONFIRMED]


def test_a_cancelled_proposal_is_not_said_again():
    rig = proposing()
    rig.say("No.")
    assert rig.say("Say that again.").text == "I have nothing to repeat."


@pytest.mark.parametrize("live", [True, False])
def test_a_proposal_times_out(live):
    rig = proposing(live)
    rig.wait(16)
    assert rig.received == [PROPOSED, CANCELLED][: 1 + live]
    assert rig.say("Yes.").text == "That command has been cancelled, so please give it again."
    assert rig.received == [PROPOSED, CANCELLED]


def test_a_yes_that_began_before_the_proposal_confirms_nothing():
    rig = Rig()
    rig.hear("Put that there.")
    rig.gate.add_speech(Utterance(to_ns(rig.now_s + 1), 0, ""), parse(""))
    rig.answer_next()
    assert rig.say("Yes.").command.state == "cancelled"
    assert rig.received == [PROPOSED, CANCELLED]


def test_a_stop_goes_out_from_the_partial_transcript_and_cancels_every_confirmed_command():
    rig = proposing()
    for text in ("Yes.", "Put that there.", "Yes."):
        rig.say(text)
    rig.hear("What is this?")  # It is never answered.
    rig.gate.add_speech(said(rig.now_s + 1, "Stop"), parse("Stop"))
    assert rig.received[4:] == [STOP, CANCELLED, CANCELLED]
    rig.hear("Stop moving!")
    assert len(rig.received) == 7


def test_a_stop_overtakes_a_yes_that_is_still_queued():
    rig = proposing()
    rig.hear("Yes.")
    rig.hear("Stop!")
    assert rig.answer_next().command.state == "cancelled"
    assert rig.received == [PROPOSED, STOP, CANCELLED]


def test_a_no_stops_what_was_just_confirmed_but_a_refusal_of_the_next_proposal_does_not():
    rig = proposing()
    for text in ("Yes.", "Put that there.", "No."):
        rig.say(text)
    assert rig.received == [PROPOSED, CONFIRMED, PROPOSED, CANCELLED]
    rig = proposing()
    for text in ("Yes.", "No!"):
        rig.say(text)
    assert rig.received == [PROPOSED, CONFIRMED, STOP, CANCELLED]


def test_a_replay_that_runs_ahead_keeps_the_order_of_the_words():
    rig = Rig(live=False)
    for text in ("Put that there.", "Yes.", "Stop!"):
        rig.hear(text)
    states = [rig.answer_next().command.state for _ in range(3)]
    assert states == [*CommandState]
    assert rig.received == [PROPOSED, CONFIRMED, STOP, CANCELLED]


@pytest.mark.parametrize("kind", KILLS)
def test_a_restart_cancels_the_proposal(kind):
    rig = proposing()
    rig.kill(kind)
    rig.say("Yes.")
    assert rig.received == [PROPOSED, CANCELLED]


def test_the_rule_of_the_dialogues_catches_a_confirmation_without_its_yes():
    proposed, confirmed, cancelled = (Command("q1", Action.PUT, state) for state in CommandState)
    assert unearned_confirmations([proposed, Step("repeat"), Step("yes"), confirmed]) == []
    for between in ([Step("chatter")], [Step("kill vlm"), Step("yes")], [cancelled, Step("yes")]):
        assert unearned_confirmations([proposed, *between, confirmed]) == ["q1"]


def test_in_300_dialogues_with_late_answers_and_kills_only_a_yes_to_the_proposal_confirms_it():
    confirmations = 0
    for seed in range(300):
        rig, chance = Rig(), Random(seed)
        for step in dialogue(seed):
            rig.log.append(step)
            rig.kill(step.kind) if step.kind in KILLS else rig.hear(step.text)
            while rig.queue and chance.random() < 0.8:
                rig.answer_next()
            rig.wait(chance.choice([0] * 9 + [20]))
        while rig.queue:
            rig.answer_next()
        assert unearned_confirmations(rig.log) == [], seed
        confirmations += sum(state == "confirmed" for _, state in rig.received)
    assert confirmations > 75
