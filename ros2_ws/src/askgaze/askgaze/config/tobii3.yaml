# The rig `tobii3`: Tobii Pro Glasses 3, with this machine's microphone. It needs `address`.
format_version: 1
headset: tobii3
microphone: default
fov_deg: 95
