"""Feeds a real model through the Python package and through timm's own transform.

The exit status is 1 unless the logits are equal. scripts/check-python runs this.
"""

import sys
from pathlib import Path

import halfpix
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image

MODEL = "timm/resnet18.a1_in1k"
TESTDATA = Path(__file__).resolve().parents[1] / "testdata"


def main() -> int:
    paths = [TESTDATA / "card.png", *sorted((TESTDATA / "checked").glob("*.jpg"))]
    model = timm.create_model(f"hf-hub:{MODEL}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    chain = halfpix.Chain(["preset", "--from", hf_hub_download(MODEL, "config.json")])
    with torch.inference_mode():
        want = model(torch.stack([transform(Image.open(path).convert("RGB")) for path in paths]))
        got = model(torch.from_numpy(chain.batch(paths)))
    for path, ours, theirs in zip(paths, got, want, strict=True):
        difference = (ours - theirs).abs().max()
        print(f"{path.name}: class {ours.argmax()}, and the logits differ by {difference:g}")
    return 0 if torch.equal(got, want) else 1


if __name__ == "__main__":
    sys.exit(main())
