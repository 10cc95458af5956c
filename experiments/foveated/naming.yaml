# The data folder holds coco/ and didec/. Every setting is the default, as in askgaze bench.
format_version: 1
title: Naming objects
dataset: {kind: coco, split: test, count: 420}
settings: {model: smolvlm-256m, max_new_tokens: 6}
against: referent
conditions:
  referent: {method: referent}
  foveated: {method: foveated}
