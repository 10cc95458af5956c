# The rig `neon`: Pupil Labs Neon, with its own microphone. Add `address` to name the phone.
format_version: 1
headset: neon
