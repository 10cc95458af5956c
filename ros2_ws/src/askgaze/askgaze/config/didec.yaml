# A simulated wearer whose gaze is linked to words as that of DIDEC's speakers is, for
# `askgaze simulate` and `askgaze synthesize`. benchmarks/word_gaze_link.py compares the two.
format_version: 1
glances: 1.9
eye_voice_s: 0.7
