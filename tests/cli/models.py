"""Writes models' configs for halfpix preset --from. Use it with the names of steps.py."""

import json
import shutil
from pathlib import Path

from steps import run


def model(name=None, **settings):
    """Makes the folder m, with a preprocessor_config.json for the class."""
    named = {"image_processor_type": f"{name}ImageProcessor"} if name else {}
    folder(preprocessor_config=named | settings)


def folder(**files):
    shutil.rmtree("m", ignore_errors=True)
    Path("m").mkdir()
    for name, content in files.items():
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        Path("m", f"{name}.json").write_bytes(data)


def chain(options="--from m"):
    return run(f"preset {options} --print").decode()


def refused(says, options="--from m"):
    assert run(f"preset {options} --print", says=says, status=2) == b""
