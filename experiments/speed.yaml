# How the speed optimizations affect accuracy, on the questions of answers.yaml.
format_version: 1
title: The quick path against the untuned one
dataset: {kind: coco, split: test, count: 200}
settings: {method: referent, model: smolvlm-256m, max_new_tokens: 6}
against: untuned
conditions:
  untuned: {precision: float32, encoder: torch, decoder: torch}
  defaults: {}
