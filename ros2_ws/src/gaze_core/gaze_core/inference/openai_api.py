"""Authorisation and error handling for clients of OpenAI-compatible HTTP APIs."""

import os
from typing import Any

from gaze_core.errors import InputError

RETRYABLE_STATUSES = (408, 409, 429, 500, 502, 503, 504)
"""The HTTP statuses of transient errors."""


def authorization_headers(role: str, key_variable: str) -> dict[str, str]:
    """The bearer header for the API key in an environment variable, or none if none is named.

    Using the environment keeps keys out of configs, bags and process lists. An unset variable
    raises an `InputError` that mentions `role`, such as "judge".
    """
    if not key_variable:
        return {}
    if not (key := os.environ.get(key_variable, "").strip()):
        raise InputError(f"The {role}'s key should be in ${key_variable}, which is not set.")
    return {"Authorization": f"Bearer {key}"}


def describe_http_error(response: Any) -> str:
    """A response's status and the start of its body, on one line."""
    return f"HTTP {response.status_code} {' '.join(response.text.split())[:200]}"
