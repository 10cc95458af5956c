# Turns off each step of our method in turn. Scored by region, on the train split.
format_version: 1
title: Ablations, by region
dataset: {kind: coco, split: train, count: 250}
settings: {method: referent, model: none, keyframes: 1}
against: ours
conditions:
  ours: {}
  head motion ignored: {head_motion: ignore}
  words ignored: {word_weight: 0}
  stray glances kept: {reach_deg: 180}
  no outline: {fit: gaze}
  no outline, head motion ignored: {fit: gaze, head_motion: ignore, against: no outline}
  no outline, words ignored: {fit: gaze, word_weight: 0, against: no outline}
  no outline, stray glances kept: {fit: gaze, reach_deg: 180, against: no outline}
