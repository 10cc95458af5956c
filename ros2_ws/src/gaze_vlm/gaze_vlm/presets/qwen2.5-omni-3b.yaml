format_version: 1
source: Qwen/Qwen2.5-Omni-3B
view_shape: any
token_px: 28
min_view_px: 56
max_view_px: 896
default_thumbnail_px: 28
# Qwen requires exactly this system prompt for speech output to work.
system_prompt: >-
  You are Qwen, a virtual human developed by the Qwen Team, Alibaba Group, capable of perceiving
  auditory and visual inputs, as well as generating text and speech.
prompt: "{question} Answer in one sentence."
