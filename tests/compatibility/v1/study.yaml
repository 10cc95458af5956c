format_version: 1
title: Region or whole view
rig: rig.yaml
settings: {model: preset.yaml, max_new_tokens: 4, work_ahead: off}
conditions:
  region: {method: roi}
  whole view: {method: full}
tasks_in: every_condition
tasks:
  red: Look at the red square, and ask what it is.
  green: Look at the green square, and ask what it is.
ratings:
  helpful: The answer was about the thing I meant.
