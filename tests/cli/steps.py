"""Runs halfpix on NumPy arrays, and asserts on the results. Commands are split as by a shell."""

import io
import re
import shlex
import subprocess

import numpy as np
from PIL import Image

rng = np.random.default_rng(0)


def f4(values):
    return np.array(values, "f4")


def noise(*shape):
    return rng.standard_normal(shape, "f4")


def levels(*shape):
    return rng.integers(0, 256, shape, "u1")


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def photo(name, width, height, mode="RGB"):
    """Writes a picture of noise, and returns it as Pillow reads it."""
    Image.frombytes(mode, (width, height), rng.bytes(width * height * len(mode))).save(name)
    return Image.open(name)


def planes(image):
    """A Pillow image as C, H, W, from 0 to 1."""
    return np.atleast_3d(image).transpose(2, 0, 1) / np.float32(255)


def run(command, data=b"", says="", status=0):
    """Returns standard output. The messages match `says`, and without it there are none."""
    done = subprocess.run(["halfpix", *shlex.split(command)], input=data, capture_output=True)
    said = done.stderr.decode()
    assert done.returncode == status, (command, done.returncode, said)
    assert re.search(says, said) if says else not said, (command, said)
    return done.stdout


def step(command, array=None, says=""):
    """The command's result for the array, or else for the input that it names."""
    if array is None:
        return np.load(io.BytesIO(run(f"{command} -f npy -o -", says=says)))
    return np.load(io.BytesIO(run(f"{command} - -o -", npy(array), says)))


def refuses(command, array, *words):
    """The input fails, nothing is written, and the message has the words in their order."""
    says = "^halfpix: .*" + ".*".join(re.escape(str(word)) for word in words)
    assert run(f"{command} - -o -", npy(array), says, 1) == b""


def same(got, want):
    """Equal in type, shape and every value. A list stands for fp32."""
    want = f4(want) if isinstance(want, list) else want
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape, want.shape)
    np.testing.assert_array_equal(got, want)


def close(got, want, largest):
    """Within the first promise, for inputs whose magnitude reaches `largest`."""
    assert (got.dtype, got.shape) == ("f4", np.shape(want)), (got.dtype, got.shape)
    np.testing.assert_allclose(got, want, rtol=0, atol=2e-6 * largest)
