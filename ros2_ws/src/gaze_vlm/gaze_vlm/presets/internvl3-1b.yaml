format_version: 1
source: OpenGVLab/InternVL3-1B-hf
view_shape: square
token_px: 28
# Each view is one tile of 256 tokens.
min_view_px: 448
max_view_px: 448
default_thumbnail_px: 448
processor_options: {crop_to_patches: false}
prompt: "{question} Answer in one sentence."
