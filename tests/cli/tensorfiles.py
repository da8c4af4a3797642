"""Makes and reads safetensors files for the tests. A bf16 array holds the bits, as BF16."""

import json
import struct

import numpy as np

BF16 = np.dtype([("bf16", "<u2")])
DTYPES = {
    "BOOL": np.dtype("?"),
    "BF16": BF16,
    **{f"{kind.upper()}{8 * n}": np.dtype(f"<{kind}{n}") for kind in "ui" for n in (1, 2, 4, 8)},
    **{f"F{8 * n}": np.dtype(f"<f{n}") for n in (2, 4, 8)},
}


def widened(array):
    return (array.view("<u2").astype("<u4") << 16).view("<f4")


def to_bf16(array):
    """By arithmetic in fp64: to 8 significant bits, and in steps of at least 2^-133."""
    with np.errstate(all="ignore"):
        x = np.asarray(array, "f8")
        step = 2.0 ** np.maximum(np.frexp(x)[1] - 8, -133)
        rounded = (np.rint(x / step) * step).astype("f4")
    return np.asarray(rounded.view("u4") >> 16, "<u2").view(BF16)


def with_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def safetensors(**tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in tensors.items():
        code = next(code for code, dtype in DTYPES.items() if dtype == array.dtype)
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": code, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    return with_header(header, data)


def only_tensor(data, name="pixel_values"):
    start = 8 + struct.unpack_from("<Q", data)[0]
    [(key, entry)] = json.loads(data[8:start]).items()
    assert (key, start % 8, entry["data_offsets"]) == (name, 0, [0, len(data) - start])
    return np.frombuffer(data[start:], DTYPES[entry["dtype"]]).reshape(entry["shape"])
