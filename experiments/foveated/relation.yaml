# The data folder holds coco/ and didec/.
format_version: 1
title: What is next to an object
dataset: {kind: coco, split: test, asks: relation, count: 120}
settings: {model: smolvlm-256m, max_new_tokens: 10}
against: full
conditions:
  full: {method: full}
  foveated: {method: foveated}
