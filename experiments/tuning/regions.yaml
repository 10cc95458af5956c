# Tunes the baselines' region sizes and time windows. Scored by region, on the train split.
format_version: 1
title: "Tuning: the baselines' regions"
dataset: {kind: coco, split: train, count: 300}
settings: {model: none, keyframes: 1, head_motion: ignore, word_weight: 0, keyframe_choice: main_look}
conditions:
  GazeVLM:
    tries: 40
    method: roi
    lead_s: [0.5, 1.0]
    trim_s: [0, 0.25]
    rho: [0.3, 0.4, 0.5, 0.6]
    sigma_deg: [3, 4.5, 6]
    min_region_deg: [14, 18, 22]
  centre crop: {baseline: centre, baseline_deg: [24, 32, 40, 48]}
  last gaze: {baseline: last_gaze, baseline_deg: [16, 22, 28]}
