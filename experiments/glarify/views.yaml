# Compares the views that GLARIFY can be given, with the shipped checkpoint, on the questions of
# ../answers.yaml.
format_version: 1
title: GLARIFY's views, against our crop
dataset: {kind: coco, split: test, count: 200}
settings: {model: smolvlm-256m, method: glarify, max_new_tokens: 6, max_reasoning_tokens: 40, decoder: torch}
against: one keyframe
conditions:
  referent: {method: referent}
  three keyframes: {glarify_views: keyframes}
  one keyframe, all the gaze: {glarify_views: primary, glarify_gaze: all}
  one keyframe: {glarify_views: primary}
  one keyframe and the crop: {glarify_views: primary_and_crop}
