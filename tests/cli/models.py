"""Writes models' configs for halfpix preset --from. Use it with the names of steps.py."""

import json
import shutil
from pathlib import Path

import numpy as np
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


def read_tensors(data):
    """The arrays of a safetensors file. One of bf16 is given as its bits."""
    types = {"F32": "f4", "F16": "f2", "BF16": "u2", "I64": "i8", "I32": "i4", "U8": "u1"}
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(
            data[start:][slice(*entry["data_offsets"])], (types | {"BOOL": "?"})[entry["dtype"]]
        ).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start]).items()
    }


def tensors(words):
    """All tensors of the model in m."""
    return read_tensors(run(f"preset --from m --all-tensors -q -o - {words}"))
