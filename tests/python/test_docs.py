"""Runs the examples of docs/python.md in their order. Some need PyTorch."""

import json
import multiprocessing
import re
from importlib.util import find_spec

from support import CARD, PALETTE, PHOTO, ROOT


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").symlink_to(PHOTO)
    for name, photo in ("cat/a.jpg", PHOTO), ("cat/b.jpg", CARD), ("dog/c.jpg", PALETTE):
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(photo)
    (tmp_path / "model").mkdir()
    config = {"image_processor_type": "ViTImageProcessor"}
    (tmp_path / "model/preprocessor_config.json").write_text(json.dumps(config))

    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S
    )
    assert len(blocks) >= 5
    # Workers that start otherwise could not import the examples' class.
    multiprocessing.set_start_method("fork", force=True)
    names = {}
    for block in blocks:
        if "torch" not in block or find_spec("torch"):
            exec(block, names)
