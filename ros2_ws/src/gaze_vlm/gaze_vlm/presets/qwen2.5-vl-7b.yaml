format_version: 1
source: Qwen/Qwen2.5-VL-7B-Instruct
view_shape: any
token_px: 28
# Four tokens, which is the minimum of Qwen's own processor.
min_view_px: 56
max_view_px: 896
default_thumbnail_px: 28
prompt: "{question} Answer in one sentence."
