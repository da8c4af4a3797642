"""halfpix.Processor against the processors of transformers, from the bytes of JPEGs to the dict.

It is run as python_contests is. Both have all the cores.
"""

import io
import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import halfpix
import torch
import transformers
from PIL import Image

from .results import HALFPIX
from .timing import take_turns, time_once

BATCH = 4
# Each class, with the settings of its best known model where those are not its defaults, and the
# number of files. SmolVLM asks for Lanczos, but with a torchvision before 0.27 it gets bicubic.
MODELS: dict[str, tuple[str, dict[str, Any], int]] = {
    "model-qwen2-vl": ("Qwen2VL", {}, 64),
    "model-smolvlm": (
        "SmolVLM",
        {
            "size": {"longest_edge": 1536},
            "max_image_size": {"longest_edge": 384},
            "resample": Image.Resampling.BICUBIC,
        },
        16,
    ),
    "model-siglip2": ("Siglip2", {}, 256),
}


def main() -> None:
    case, photos, rounds, peer = sys.argv[1:]
    name, settings, count = MODELS[case]
    files = [path.read_bytes() for path in sorted(Path(photos).iterdir())[:count]]
    batches = [files[first : first + BATCH] for first in range(0, len(files), BATCH)]
    processor = getattr(transformers, f"{name}ImageProcessor")(**settings)
    with tempfile.TemporaryDirectory() as folder:
        processor.save_pretrained(folder)
        ours = partial(halfpix.Processor(folder), return_tensors="pt")

    def theirs(batch: list[bytes]) -> dict[str, Any]:
        images = [Image.open(io.BytesIO(file)).convert("RGB") for file in batch]
        return dict(processor(images, return_tensors="pt"))

    got, want = ours(batches[0]), theirs(batches[0])
    if got.keys() != want.keys() or not all(torch.equal(got[key], want[key]) for key in got):
        sys.exit("halfpix and transformers make different tensors")

    def turn(run: Callable[[list[bytes]], dict[str, Any]]) -> float:
        time.sleep(0.25)  # PyTorch's threads spin for 0.2 s after their work, and would take a core
        return time_once(lambda: sum(len(run(batch)) for batch in batches))

    contenders: dict[str, Callable[[list[bytes]], dict[str, Any]]] = {HALFPIX: ours, peer: theirs}
    turns = {key: partial(turn, run) for key, run in contenders.items()}
    print(json.dumps(take_turns(turns, int(rounds))))


if __name__ == "__main__":
    main()
