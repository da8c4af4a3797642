"""Makes HEIC and AVIF files for the tests, with the libraries' tools or from their pictures."""

import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from imagefiles import saved

ALPHA = b"urn:mpeg:hevc:2015:auxid:1"
DEPTH = b"urn:mpeg:hevc:2015:auxid:2"
GAIN_MAP = b"urn:com:apple:photo:2020:aux:hdrgainmap"


def made_by(command, png):
    Path("from.png").write_bytes(png if isinstance(png, bytes) else saved(png, "PNG"))
    subprocess.run([*command.split(), "from.png", "-o", "made"], check=True, capture_output=True)
    return Path("made").read_bytes()


def avif(png, options="--lossless"):
    return made_by("avifenc --speed 10 " + options, png)


def heic(png, options=""):
    return made_by("heif-enc -q 90 -p preset=ultrafast " + options, png)


def box(name, body):
    return struct.pack(">I4s", len(body) + 8, name) + body


def body_of(data, name):
    at = data.index(name)
    return data[at + 4 : at - 4 + struct.unpack_from(">I", data, at - 4)[0]]


def size(width, height):
    return box(b"ispe", struct.pack(">3I", 0, width, height))


def role(name):
    return box(b"auxC", bytes(4) + name + b"\0")


def crop(width, height, right=0, down=0):
    """The part of that size whose centre is that far from the picture's."""
    return box(b"clap", struct.pack(">8i", width, 1, height, 1, right, 1, down, 1))


@dataclass
class Item:
    kind: bytes
    data: bytes
    properties: list = field(default_factory=list)
    references: dict = field(default_factory=dict)  # lists of the ids of items, which count from 1


def coded(data, *properties, **references):
    """The picture of a file that has only one, as an item."""
    kind, settings = (b"hvc1", b"hvcC") if b"hvcC" in data else (b"av01", b"av1C")
    own = [box(name, body_of(data, name)) for name in (settings, b"ispe", b"colr") if name in data]
    return Item(kind, body_of(data, b"mdat"), [*own, *properties], references)


def grid(columns, rows, width, height, first, *properties):
    """A grid of the items from the id `first` on."""
    data = struct.pack(">2x2B2H", rows - 1, columns - 1, width, height)
    tiles = range(first, first + columns * rows)
    return Item(b"grid", data, [size(width, height), *properties], {"dimg": tiles})


def heif(*items):
    """A file whose primary picture is the first item. A grid's data is in the box idat."""
    brand = b"avif" if any(item.kind == b"av01" for item in items) else b"heic"
    start = box(b"ftyp", brand + bytes(4) + b"mif1miaf" + brand)

    def file(data_at):
        entries, places, links, properties, maps, stores = b"", b"", b"", [], b"", [b"", b""]
        for number, item in enumerate(items, 1):
            entries += box(b"infe", struct.pack(">B3xHH4sx", 2, number, 0, item.kind))
            inside = item.kind == b"grid"
            at = len(stores[inside]) + (0 if inside else data_at)
            places += struct.pack(">4H2I", number, inside, 0, 1, at, len(item.data))
            stores[inside] += item.data
            for name, ids in item.references.items():
                links += box(
                    name.encode(), struct.pack(f">{2 + len(ids)}H", number, len(ids), *ids)
                )
            maps += struct.pack(">HB", number, len(item.properties))
            for it in item.properties:
                properties.append(it)
                essential = it[4:8] in (b"hvcC", b"av1C", b"clap", b"irot", b"imir")
                maps += bytes([len(properties) | essential << 7])
        count = struct.pack(">H", len(items))
        meta = bytes(4) + box(b"hdlr", bytes(8) + b"pict" + bytes(13))
        meta += box(b"pitm", bytes(5) + b"\1") + box(b"iinf", bytes(4) + count + entries)
        meta += box(b"iloc", b"\1\0\0\0\x44\0" + count + places) + box(b"iref", bytes(4) + links)
        ipma = box(b"ipma", bytes(6) + count + maps)
        meta += box(b"iprp", box(b"ipco", b"".join(properties)) + ipma)
        meta += box(b"idat", stores[1]) if stores[1] else b""
        return start + box(b"meta", meta), box(b"mdat", stores[0])

    return b"".join(file(len(file(0)[0]) + 8))
