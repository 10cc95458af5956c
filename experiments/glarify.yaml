# GLARIFY's Table 2 as far as it needs no training: 2,000 indirect questions on the Oops part of
# Video Localized Narratives, its factual judge, and the base model without gaze. `askgaze rate`
# adds the table's three human scores. The paper's own questions and weights are not public, and
# Qwen2.5-VL stands in for its Qwen2.5-Omni. Questions and answers are sent to the paper's judge.
format_version: 1
title: GLARIFY's comparison on Video Localized Narratives
dataset: {kind: video_narratives, count: 2000}
settings: {model: qwen2.5-vl-3b, max_sentences: 0, max_new_tokens: 128}
against: base model
conditions:
  base model: {method: full}
  GazeVLM: {method: two_scale}
  ours: {method: referent}
judge:
  judges: factual
  judge_model: gpt-4o
  judge_url: https://api.openai.com/v1
  judge_key_variable: OPENAI_API_KEY
