"""Structured output from a chat model, for the LLM judges and for data synthesis."""
