"""Content hashes, used as keys of cached replies and stored results."""

import hashlib
import json


def json_digest(content: object) -> str:
    """Return the hex SHA-256 of a JSON-serialisable value. The order of keys does not matter."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
