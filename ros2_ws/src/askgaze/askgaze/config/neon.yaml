# The rig `neon`: Pupil Labs Neon, with its own microphone. Add `address` to choose a phone.
format_version: 1
headset: neon
