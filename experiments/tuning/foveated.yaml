# foveated against referent, on training photographs. The mask ranker was trained on these too.
format_version: 1
title: Selected tokens against a tight crop
dataset: {kind: coco, split: train, count: 100}
settings: {model: smolvlm-256m, max_new_tokens: 6}
against: referent
conditions:
  referent: {method: referent}
  foveated: {method: foveated}
