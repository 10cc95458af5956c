format_version: 1
source: Qwen/Qwen2.5-VL-7B-Instruct
view_shape: any
token_px: 28
# Four tokens, the least that Qwen's own processor makes.
min_view_px: 56
max_view_px: 896
default_thumbnail_px: 28
prompt: "{question} Answer in one sentence."
