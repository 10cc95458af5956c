# The shipped checkpoint, on the first questions of ../answers.yaml.
# Half of the question wordings were not in its training data.
format_version: 1
title: Naming with the shipped checkpoint
dataset: {kind: coco, split: test, count: 130}
settings: {model: smolvlm-256m, max_new_tokens: 6, max_reasoning_tokens: 40, decoder: torch}
conditions:
  GLARIFY: {method: glarify}
