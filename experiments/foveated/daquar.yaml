# Questions about rooms, which name their own subject. The data folder is daquar/.
format_version: 1
title: General questions
dataset: {kind: daquar, split: test, count: 200}
settings: {model: smolvlm-256m, max_new_tokens: 10}
against: base
conditions:
  base: {method: full}
  foveated: {method: foveated}
