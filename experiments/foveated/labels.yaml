# The questions of ../labels.yaml. The data folder is coco/.
format_version: 1
title: Reading small labels
dataset: {kind: coco, split: test, asks: read, count: 50}
settings: {model: smolvlm-256m, max_new_tokens: 10}
against: referent
conditions:
  referent: {method: referent}
  foveated: {method: foveated}
