"""Makes and reads shards and streams of frames."""

import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

import numpy as np
from PIL import Image
from steps import planes, rng


def encoded(kind="PNG", width=16, height=12, mode="RGB", **options):
    """The file of a new picture of noise."""
    file = io.BytesIO()
    picture = Image.frombytes(mode, (width, height), rng.bytes(width * height * len(mode)))
    if mode == "P":
        picture.putpalette(rng.bytes(768))
    picture.save(file, kind, **options)
    return file.getvalue()


def damaged(png):
    """With a good header, and pixels that cannot be decoded."""
    return png[:60] + bytes(20) + png[80:]


def decoded(data):
    return planes(Image.open(io.BytesIO(data)))


def tar(members, style=tarfile.PAX_FORMAT):
    """An archive of (name or TarInfo, bytes) pairs."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", format=style) as archive:
        for name, data in members:
            header = name if isinstance(name, tarfile.TarInfo) else entry(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return file.getvalue()


def entry(name, **fields):
    header = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(header, field, value)
    return header


def untar(data):
    """The (name, bytes) pairs of an archive, which is a path or its bytes."""
    data = data if isinstance(data, bytes) else Path(data).read_bytes()
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return [(m.name, archive.extractfile(m).read() if m.isreg() else None) for m in archive]


def names(data):
    return [name for name, _ in untar(data)]


def samples(count, kind="JPEG"):
    """A label, a picture and a caption for each sample."""
    members = []
    for i in range(count):
        picture = (f"{i:04}.{'jpg' if kind == 'JPEG' else 'png'}", encoded(kind))
        members += [(f"{i:04}.cls", b"%d" % i), picture, (f"{i:04}.txt", b"caption %d" % i)]
    return members


def write(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def headers(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return archive.getmembers()


def contents(folder):
    """The bytes of each file under a folder, hidden ones too, by its path from there."""
    paths = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def column(key, manifest="m.jsonl"):
    return [json.loads(line)[key] for line in Path(manifest).read_text().splitlines()]


def peak_megabytes(command, data):
    """Pipes the bytes through halfpix."""
    timed = ["time", "-o", "peak", "-f", "%M", "halfpix", *command.split()]
    # ASan would keep freed memory.
    quick = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    environment = os.environ | {"ASAN_OPTIONS": quick}
    subprocess.run(timed, input=data, stdout=subprocess.DEVNULL, env=environment, check=True)
    return int(Path("peak").read_text()) / 1024


def loaded(data):
    return np.load(io.BytesIO(data))
