# The conditions of regions.yaml, with simulated gaze that is independent of the words' timing.
format_version: 1
title: Finding the thing meant, with no link between words and gaze
dataset: {kind: coco, split: test, count: 476}
settings: {method: referent, model: none, keyframes: 1, word_link: 0}
against: GazeVLM
conditions:
  GazeVLM:
    method: roi
    head_motion: ignore
    word_weight: 0
    keyframe_choice: main_look
    trim_s: 0.25
    rho: 0.5
    sigma_deg: 6
    min_region_deg: 18
  ours: {method: referent}
