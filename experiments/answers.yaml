# The main accuracy table. Each condition has the settings that did best in experiments/tuning/.
format_version: 1
title: Naming the thing meant
dataset: {kind: coco, split: test, count: 200}
settings: {method: referent, model: smolvlm-256m, max_new_tokens: 6, decoder: torch}
against: ours
conditions:
  full frame:
    <<: &plain {head_motion: ignore, word_weight: 0}
    method: full
    naming_prompt: What is the object in the center?
    naming_reply_start: It is a
  centre crop: {<<: *plain, baseline: centre, baseline_deg: 40}
  last gaze sample: {<<: *plain, baseline: last_gaze, baseline_deg: 28}
  GazeVLM region only: &roi
    <<: *plain
    method: roi
    trim_s: 0.25
    rho: 0.5
    sigma_deg: 6
    min_region_deg: 18
  GazeVLM two-scale: {<<: *roi, method: two_scale, two_scale_preface: ""}
  marker: {<<: *roi, baseline: marker, baseline_deg: 12}
  ours: {method: referent}
  true object: {baseline: true_object}
  GazeVLM region only, clean gaze: {<<: *roi, noise: 0, against: "ours, clean gaze"}
  ours, clean gaze: {noise: 0}
