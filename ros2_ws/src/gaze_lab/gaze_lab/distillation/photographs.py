"""The training photographs, with their annotated objects and others that the segmenter finds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gaze_core.errors import InputError
from gaze_core.images import read_photograph
from gaze_sim.coco import CocoDataset, ObjectInstance, Photograph, split_of
from gaze_sim.wearer.scenarios import load_pixels
from gaze_vlm.grounding.segmenter import decode_masks, embed_images

UNLABELLED = ""
"""The category of an object that the segmenter found."""
_PROMPT_GRID, _MAX_FOUND = 6, 10
_AREA_FRACTIONS = (0.003, 0.3)
_MIN_PREDICTED_IOU, _MAX_OVERLAP = 0.7, 0.3


def read_photographs(folders: Sequence[Path]) -> list[Photograph]:
    """The training split of each folder, which is COCO-format or only holds `images/*.jpg`."""
    photographs: list[Photograph] = []
    for folder in folders:
        if (folder / "instances.json").exists():
            annotated = CocoDataset(folder).photographs.values()
            photographs += [each for each in annotated if split_of(each.id) == "train"]
        elif paths := sorted(folder.glob("images/*.jpg")):
            for path in (path for path in paths if split_of(path.stem) == "train"):
                frame = read_photograph(path)
                photographs.append(Photograph(0, path, frame.width_px, frame.height_px))
        else:
            raise InputError(f"{folder}: it has neither instances.json nor images/*.jpg.")
    return photographs


def with_found_objects(photograph: Photograph, segmenter: Any) -> Photograph:
    """Add unlabelled objects, which keep the vocabulary open.

    A found object never overlaps an annotated one, so a left-out category is not taught unnamed.
    """
    taken = np.zeros((photograph.height_px, photograph.width_px), bool)
    for instance in photograph.objects:
        taken |= photograph.mask(instance) > 0
    found: list[ObjectInstance] = []
    for mask in _confident_masks(photograph, segmenter):
        is_usable = _AREA_FRACTIONS[0] < mask.mean() < _AREA_FRACTIONS[1]
        if is_usable and taken[mask].mean() < _MAX_OVERLAP and len(found) < _MAX_FOUND:
            taken |= mask
            contours, _ = cv2.findContours(
                mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
            )
            outline = max(contours, key=cv2.contourArea)
            if (area_px := cv2.contourArea(outline)) > mask.sum() / 2:
                found.append(ObjectInstance(0, UNLABELLED, (outline[:, 0].astype(float),), area_px))
    return replace(photograph, objects=photograph.objects + found)


def _confident_masks(photograph: Photograph, segmenter: Any) -> Iterator[NDArray[np.bool_]]:
    """The best mask at each point of a grid, most confident first."""
    steps = (np.arange(_PROMPT_GRID) + 0.5) / _PROMPT_GRID
    prompts = np.stack(np.meshgrid(steps, steps), -1).reshape(1, -1, 1, 2)
    embeddings = embed_images(segmenter, [load_pixels(photograph)])
    logits, ious = (each[0].cpu().numpy() for each in decode_masks(segmenter, embeddings, prompts))
    best = ious.reshape(prompts.shape[1], -1).argmax(1) + np.arange(0, len(ious), 3)
    for index in sorted(best[ious[best] > _MIN_PREDICTED_IOU], key=lambda index: -ious[index]):
        yield cv2.resize(logits[index], (photograph.width_px, photograph.height_px)) > 0
