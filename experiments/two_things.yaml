# "Is this bigger than that?" A region hit needs both objects to be hit.
format_version: 1
title: Two things in one question
dataset: {kind: coco, split: test, asks: compare, count: 100}
settings: {method: referent, model: none, keyframes: 1}
against: one region
conditions:
  one region: {max_referents: 1}
  a region for each word: {}
