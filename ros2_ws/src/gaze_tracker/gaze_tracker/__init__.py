"""Eye-tracker input: live devices, recordings, fixation detection and the synchronizer."""
