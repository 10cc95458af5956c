# "Is there any dog anywhere around here?", asked while looking at a different object.
format_version: 1
title: Questions about the scene
dataset: {kind: coco, split: test, asks: scene, count: 30}
settings: {method: referent, model: smolvlm-256m, max_new_tokens: 2, decoder: torch}
against: crop at the gaze
conditions:
  crop at the gaze: {scene_questions: gaze}
  whole frame: {}
