format_version: 1
source: google/gemma-3-4b-it
view_shape: square
token_px: 56
# The model takes only this size, as 256 tokens.
min_view_px: 896
max_view_px: 896
default_thumbnail_px: 896
prompt: "{question} Answer in one sentence."
