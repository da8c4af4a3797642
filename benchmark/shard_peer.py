"""The `shard` case in Pillow. Arguments: a shard, the one to write, the short side, the quality.

One process reads and writes the archives, and a pool on all cores does the pictures.
"""

import io
import multiprocessing
import os
import sys
import tarfile
from collections.abc import Iterator

from PIL import Image

Member = tuple[tarfile.TarInfo, bytes]


def _members(path: str) -> Iterator[Member]:
    with tarfile.open(path, "r|") as archive:
        for header in archive:
            file = archive.extractfile(header)
            yield header, file.read() if file else b""


def _shrink(member: Member) -> Member:
    header, data = member
    if not header.name.endswith(".jpg"):
        return member
    short, quality = map(int, sys.argv[3:])
    result = io.BytesIO()
    with Image.open(io.BytesIO(data)) as image:
        width, height = (side * short // min(image.size) for side in image.size)
        image.resize((width, height), Image.Resampling.BICUBIC).save(
            result, "JPEG", quality=quality
        )
    return header, result.getvalue()


def main() -> None:
    source, target = sys.argv[1:3]
    with (
        multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool,
        tarfile.open(target, "w|", format=tarfile.GNU_FORMAT) as archive,
    ):
        for header, data in pool.imap(_shrink, _members(source), chunksize=32):
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))


if __name__ == "__main__":
    main()
