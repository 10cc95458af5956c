format_version: 1
source: HuggingFaceTB/SmolVLM-256M-Instruct
view_shape: square
token_px: 64
# It accepts smaller views than the 512 px it was trained on, but names far fewer things in them.
min_view_px: 512
max_view_px: 512
default_thumbnail_px: 256
prompt: "{question} Answer briefly."
# Asked "What is this?", it names the setting ("a picture of a kitchen") and not the thing.
naming_prompt: "What is the main object in this image?"
naming_reply_start: "The main object is a"
# Told to look at the second image, it talks about the images and not about the thing.
two_scale_preface: "The first image is the scene, and the second is a close-up. "
