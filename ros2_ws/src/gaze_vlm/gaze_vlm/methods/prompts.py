"""Wording a query's question as a prompt."""

from gaze_core.language import asks_for_a_name
from gaze_core.records import Query
from gaze_vlm.preset import Preset


def build_prompt(query: Query, preset: Preset) -> tuple[str, str]:
    """Return the prompt in the preset's wording, and the start of the reply, which may be empty."""
    question = query.utterance.text.strip()
    if asks_for_a_name(question) and len(query.referents) < 2:
        template = preset.naming_prompt or preset.prompt
        return template.replace("{question}", question), preset.naming_reply_start
    return with_previous_turn(query, preset.prompt.replace("{question}", question)), ""


def with_previous_turn(query: Query, prompt: str) -> str:
    """For a follow-up, put the previous question and its answer before the prompt."""
    if not query.parent_answer:
        return prompt
    return f"I asked: {query.parent_question} You said: {query.parent_answer}\n{prompt}"
