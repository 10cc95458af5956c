# The rig `invisible`: Pupil Invisible, with this machine's microphone.
format_version: 1
headset: neon
microphone: default
