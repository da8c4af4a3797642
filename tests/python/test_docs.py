"""Runs the examples of docs/python.md and the README in their order. Some need PyTorch."""

import json
import re
from importlib.util import find_spec

from PIL import Image
from support import CARD, PALETTE, PHOTO, ROOT


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").symlink_to(PHOTO)
    for name, photo in ("cat/a.jpg", PHOTO), ("cat/b.jpg", CARD), ("dog/c.jpg", PALETTE):
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(photo)
    mask = Image.new("P", (133, 100))
    mask.putpalette(range(48))
    mask.paste(7, (30, 20, 90, 70))
    mask.save("mask.png")
    (tmp_path / "model").mkdir()
    config = {"image_processor_type": "ViTImageProcessor"}
    (tmp_path / "model/preprocessor_config.json").write_text(json.dumps(config))

    pages = (ROOT / "docs/python.md").read_text() + (ROOT / "README.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", pages, re.M | re.S)
    assert len(blocks) >= 5
    names = {}
    for block in blocks:
        if not re.search(r"\btorch\b", block) or find_spec("torch"):
            exec(block, names)
