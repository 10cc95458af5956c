format_version: 1
headset: neon
address: 127.0.0.1:8080
backup: on
