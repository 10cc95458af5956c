format_version: 1
source: Qwen/Qwen3-VL-2B-Instruct
view_shape: any
token_px: 32
# The model's processor enlarges a view of under 64 tokens.
min_view_px: 256
max_view_px: 896
default_thumbnail_px: 256
prompt: "{question} Answer in one sentence."
