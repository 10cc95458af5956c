"""Disk offloading: memory-mapping the weights that are seldom read."""

import torch

from gaze_core.files.cache import cached_folder


def offload_to_disk(module: torch.nn.Module, cache_name: str) -> None:
    """Replace a CPU module's weights with a copy-on-write memory map of a cached file.

    The module works as before, but only the pages that are read take memory. `cache_name` must
    identify the weights and their data type.
    """
    folder = cached_folder(cache_name, lambda new: torch.save(module.state_dict(), new / "weights"))
    module.load_state_dict(torch.load(folder / "weights", mmap=True), assign=True)
