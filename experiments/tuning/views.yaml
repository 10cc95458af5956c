# Tunes each method's view size and prompt, on the train split.
format_version: 1
title: "Tuning: views and wording"
dataset: {kind: coco, split: train, count: 48}
settings:
  model: smolvlm-256m
  max_new_tokens: 10
  naming_prompt: What is the main object in this image?
  naming_reply_start: The main object is a
  decoder: torch
conditions:
  ours: {method: referent}
  region only: &roi
    <<: &plain {head_motion: ignore, word_weight: 0, lead_s: 1}
    method: roi
    rho: 0.3
    sigma_deg: 4.5
    min_region_deg: 14
  region only, wide: {<<: *roi, rho: 0.5, min_region_deg: 18}
  region only, tight: {<<: *roi, sigma_deg: 3, min_region_deg: 10}
  region only, reworded: {<<: [*roi, &reworded {naming_prompt: "What is the object in the center?", naming_reply_start: It is a}]}
  two-scale: &two {<<: *roi, method: two_scale}
  two-scale, no preface: {<<: *two, two_scale_preface: ""}
  full frame: &full {<<: *plain, method: full}
  full frame, reworded: {<<: [*full, *reworded]}
  marker: &marker {<<: *roi, baseline: marker, baseline_deg: 12}
  marker, reworded:
    <<: *marker
    naming_prompt: What is the object inside the red circle?
    naming_reply_start: The object inside the red circle is a
