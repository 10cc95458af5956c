"""Methods, vision-language models and overlays."""
