format_version: 1
source: LiquidAI/LFM2-VL-450M
view_shape: any
token_px: 32
# One tile has 64 to 256 tokens.
min_view_px: 256
max_view_px: 512
default_thumbnail_px: 256
processor_options: {do_image_splitting: false}
prompt: "{question} Answer in one sentence."
