"""Vision-language models and their back ends.

`interface`, `backends`, `loading` and `openai_server` can be imported without loading torch.
"""
