format_version: 1
source: Qwen/Qwen2.5-Omni-3B
view_shape: any
token_px: 28
min_view_px: 56
max_view_px: 896
default_thumbnail_px: 28
# Its makers require exactly these words for its voice to work.
system_prompt: >-
  You are Qwen, a virtual human developed by the Qwen Team, Alibaba Group, capable of perceiving
  auditory and visual inputs, as well as generating text and speech.
prompt: "{question} Answer in one sentence."
