# Other methods on a study's real gaze, scored against its coders' marks.
format_version: 1
title: Three methods on the study's questions
dataset: {kind: study}
against: whole view
conditions:
  whole view: {method: full}
  GazeVLM: {method: roi}
  referent: {method: referent}
