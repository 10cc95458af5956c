# The rig `webcam`: this machine's camera and microphone, with the mouse as gaze.
format_version: 1
headset: webcam
microphone: default
