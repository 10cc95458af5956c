"""Wording a query's question as a prompt."""

from gaze_core.nlu import parse
from gaze_core.records import Query
from gaze_vlm.preset import Preset


def build_prompt(query: Query, preset: Preset) -> tuple[str, str]:
    """Return the prompt in the preset's wording, and the start of the reply, which may be empty."""
    question = query.utterance.text.strip()
    intent = parse(question)
    if not intent.asks_for_name or len(query.referents) > 1:
        return preset.prompt.replace("{question}", question), ""
    template = preset.naming_prompt or preset.prompt
    if not (intent.is_bare_naming or "{question}" in template):
        template = "{question} " + template  # A stock prompt must not replace words that matter.
    return template.replace("{question}", question), preset.naming_reply_start
