"""Voice activity, Whisper and the voice."""
