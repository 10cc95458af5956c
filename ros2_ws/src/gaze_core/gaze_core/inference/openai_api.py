"""What all our clients of HTTP servers share."""

import os
from typing import Any

from gaze_core.errors import InputError

RETRYABLE_STATUSES = (408, 409, 429, 500, 502, 503, 504)
"""The statuses after which a request is worth sending again."""


def authorization_headers(role: str, key_variable: str) -> dict[str, str]:
    """A key comes from the environment, so that no config, bag or list of processes shows it."""
    if not key_variable:
        return {}
    if not (key := os.environ.get(key_variable, "").strip()):
        raise InputError(f"The {role}'s key should be in ${key_variable}, which is not set.")
    return {"Authorization": f"Bearer {key}"}


def describe_http_error(response: Any) -> str:
    return f"HTTP {response.status_code} {' '.join(response.text.split())[:200]}"
