"""RapidOCR's two models: one finds lines of text, and the other reads them."""

import os
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
from rapidocr import RapidOCR

from chuisou.extract.ocr.pixels import Box, Pixels

_MOST_THREADS = 4
_STRIDE = 32  # The detector stretches any other size to a multiple of this.


class Recognised(NamedTuple):
    text: str
    confidences: Sequence[float]
    """For each character."""


class Engine:
    """It loads the models in RapidOCR's wheel by their paths, and so never downloads any."""

    def __init__(self) -> None:
        models = files("rapidocr") / "models"
        threads = min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS)
        cv2.setNumThreads(1)
        self._ocr: Any = RapidOCR(
            params={
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
                "Global.log_level": "critical",
                "Global.return_word_box": True,
                "Global.use_cls": False,  # It turns 6 into 9, and 19 into 61.
                "Global.use_rec": False,
                # The caller sets the scale, by the size of the text.
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_side_len": _STRIDE,
                "Det.max_candidates": 5000,
                # By default each is padded to 320 pixels, five times the width of most cells.
                "Rec.rec_img_shape": [3, 48, 48],
                "Rec.rec_batch_num": 1,
            }
        )

    def detect(self, pixels: Pixels) -> list[Box]:
        below, beside = (-side % _STRIDE for side in pixels.shape[:2])
        padded = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        outlines = self._ocr(padded).boxes
        if outlines is None:
            return []
        return [Box(*it.min(0).tolist(), *it.max(0).tolist()) for it in outlines]

    def recognise(self, lines: list[Pixels]) -> list[Recognised]:
        if not lines:
            return []
        found = self._ocr.recognize_txt(lines)
        return [
            Recognised(text, details.confs if text else [])
            for text, details in zip(found.txts, found.word_results, strict=True)
        ]
