# Scored by region, without a model. Each of the 238 test objects is asked about eight or nine
# times, with new simulated gaze.
format_version: 1
title: Finding the thing meant
dataset: {kind: coco, split: test, count: 2000}
settings: {method: referent, model: none, keyframes: 1}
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
