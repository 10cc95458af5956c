# The data folder holds coco/ and didec/.
format_version: 1
title: What a person is doing
dataset: {kind: coco, split: test, asks: action, count: 100}
settings: {model: smolvlm-256m, max_new_tokens: 10}
against: full
conditions:
  full: {method: full}
  foveated: {method: foveated}
