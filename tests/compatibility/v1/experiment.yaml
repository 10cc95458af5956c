format_version: 1
title: Three methods on coloured squares
dataset: {kind: coco, path: coco, categories: "cup, book", count: 2}
settings: {model: preset.yaml, max_new_tokens: 4, noise: 0.5}
against: whole view
conditions:
  whole view: {method: full}
  region: {method: roi, rho: [0.3, 0.5]}
  referent: {method: referent, fit: gaze, model: none}
  heatmap: {method: glarify, checkpoint: checkpoint}
