# The rig `core`: Pupil Core through Pupil Capture, with this machine's microphone.
format_version: 1
headset: core
microphone: default
fov_deg: 100
