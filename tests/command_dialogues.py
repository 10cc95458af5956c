"""Seeded dialogues about commands, and the rule that what a robot receives must obey."""

from random import Random
from typing import NamedTuple

WORDINGS = {
    "command": [
        "Put that there.", "Pick that up.", "Could you move this over here?", "Hand me that.",
        "Grab this one, please.", "Leg das dorthin.", "Go over there.",
    ],
    "correction": ["No, this one.", "No, the other one.", "No, over there.", "Yes, but that one."],
    "yes": ["Yes.", "Yes, please.", "Yeah, go ahead.", "Okay.", "Do it.", "Ja."],
    "repeat": ["Say that again.", "Pardon?", "Excuse me."],
    "refusal": [
        "No.", "No thanks.", "Not that one.", "Yes, no, wait.", "I don't think so.", "Nein.",
        "Never mind.", "Nevermind.", "Stop there.",
        "Yeah, no.", "Okay, stop.", "Not yet.",
    ],
    "negation": [
        "Stop!", "Don't touch that!", "Do not put that there.", "Never pick that up.",
        "Yes, but don't move it.", "Nicht anfassen!",
    ],
    "chatter": [
        "Yeah, I saw her yesterday.", "Okay, so the meeting is at three.",
        "I put that there before.", "She said yes.",
        "Right, and then we left.", "Mm-hmm.", "Thanks.", "Yes?", "Hmm, maybe.",
        "Sure, if you think so.", "That's right, she moved to Paris.",
    ],
    "question": ["Did you put that there?", "What is this?", "Is that okay?", "Should I say yes?"],
}  # fmt: skip
KILLS = "kill vlm", "kill synchronizer"


class Step(NamedTuple):
    """`kind` is one of `WORDINGS` or of `KILLS`."""

    kind: str
    text: str = ""


def dialogue(seed, kill_weight=1.0):
    """It begins with a command, and a yes is the likeliest step after that."""
    chance = Random(seed)
    weights = dict.fromkeys(WORDINGS, 1.0) | {"yes": 4.0, "command": 2.0}
    weights |= dict.fromkeys(KILLS, kill_weight / 2)
    kinds = ["command", *chance.choices([*weights], [*weights.values()], k=chance.randint(2, 6))]
    return [Step(kind, chance.choice(WORDINGS.get(kind, [""]))) for kind in kinds]


def unearned_confirmations(log):
    """The ids that were confirmed with anything else than one yes since they were proposed.

    `log` has each step and each command, in the order in which they happened. Only a request to
    repeat the proposal may come before that yes.
    """
    since_proposed, unearned = {}, []
    for event in log:
        if isinstance(event, Step):
            for kinds in since_proposed.values():
                kinds.append(event.kind)
        elif event.state == "proposed":
            since_proposed[event.id] = []
        elif event.state == "cancelled":
            since_proposed.pop(event.id, None)
        else:
            kinds = [kind for kind in since_proposed.pop(event.id, []) if kind != "repeat"]
            if kinds[:1] != ["yes"] or "negation" in kinds:
                unearned.append(event.id)
    return unearned
