"""The synchronizer: from buffered frames, gaze and utterances to queries."""
