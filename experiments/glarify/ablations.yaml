# GLARIFY's ablations, on the questions of ../answers.yaml.
# docs/glarify.md has the commands that train the checkpoints in runs/.
format_version: 1
title: GLARIFY's ablations, on three keyframes
dataset: {kind: coco, split: test, count: 200}
settings:
  {model: smolvlm-256m, method: glarify, glarify_views: keyframes, max_new_tokens: 6, max_reasoning_tokens: 40, decoder: torch}
against: fine-tuned without gaze
conditions:
  base: {method: full, baseline: keyframes}
  fine-tuned without gaze: {checkpoint: runs/no_gaze}
  gaze without reasoning: {checkpoint: runs/no_reasoning}
  stage 1 only: {checkpoint: runs/glarify/stage1}
  reasoning in both stages: {checkpoint: runs/reasoning_in_both}
  GLARIFY: {checkpoint: runs/glarify}
  GLARIFY, heatmaps swapped: {checkpoint: runs/glarify, baseline: swapped_gaze}
