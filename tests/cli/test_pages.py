"""Files of several pages or frames: carried to an output, or taken one by one. Against Pillow."""

import io
import json
import os
import struct
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
import tifffile
from commands import fails, finished, halfpix
from imagefiles import display_profile, exif
from PIL import Image, ImageSequence
from steps import levels, rng, run

TIMES = [40, 80, 0, 1230]


def save_all(name, arrays, **options):
    first, *later = map(Image.fromarray, arrays)
    first.save(name, save_all=True, append_images=later, **options)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def frames_of(file, mode="RGB"):
    return np.stack(
        [np.array(frame.convert(mode)) for frame in ImageSequence.Iterator(Image.open(file))]
    )


def playback_of(name):
    """Each frame's duration, and the number of loops, from the chunks of a WebP."""
    data, at, times, loops = Path(name).read_bytes(), 12, [], None
    while at < len(data):
        kind, size = struct.unpack_from("<4sI", data, at)
        if kind == b"ANMF":
            times.append(int.from_bytes(data[at + 20 : at + 23], "little"))
        if kind == b"ANIM":
            (loops,) = struct.unpack_from("<H", data, at + 12)
        at += 8 + size + size % 2
    return times, loops


def stacked(source, options="", **more):
    """The frames that --frames gives, as N, H, W, C."""
    command = f"convert-fp32 --unscaled --layout hwc --frames {source} {options} --stack -o -"
    return np.load(io.BytesIO(run(command + " -f npy", **more)))


def gif_frame(
    indices, at=(0, 0), disposal=1, transparent=None, palette=b"", delay=4, interlace=False
):
    """The blocks of a frame with up to 16 colours. Each index is a code of 8 bits, and the
    decoder's table is cleared before it would need more."""
    height, width = indices.shape
    if interlace:
        indices = np.concatenate([indices[::8], indices[4::8], indices[2::4], indices[1::2]])
    flat = indices.tobytes()
    parts = [b"\x80" + flat[i : i + 100] for i in range(0, len(flat), 100)] + [b"\x81"]
    flags = disposal << 2 | (transparent is not None)
    control = b"!\xf9\4" + struct.pack("<BHBB", flags, delay, transparent or 0, 0)
    place = struct.pack("<4HB", *at, width, height, 0x83 * bool(palette) | 0x40 * interlace)
    blocks = b"".join(bytes([len(part)]) + part for part in parts)
    return control + b"," + place + palette + b"\7" + blocks + b"\0"


def gif_of(width, height, frames, repeats=None):
    screen = b"GIF89a" + struct.pack("<HHBBB", width, height, 0x83, 5, 0) + rng.bytes(48)
    looping = (
        b"" if repeats is None else b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<HB", repeats, 0)
    )
    return screen + looping + b"".join(frames) + b";"


def plain_gif(name, repeats=None):
    frames = [gif_frame(levels(9, 11) % 16, delay=time // 10) for time in TIMES]
    Path(name).write_bytes(gif_of(11, 9, frames, repeats))
    return frames_of(name)


def random_gif(transparent_first):
    frames = []
    for i in range(8):
        width, height = rng.integers(1, 13, 2)
        transparent = transparent_first if i == 0 else rng.random() < 0.5
        frames.append(
            gif_frame(
                levels(height, width) % 16,
                at=(rng.integers(18 - width), rng.integers(14 - height)),
                disposal=int(rng.integers(4)),
                transparent=int(rng.integers(16)) if transparent else None,
                palette=rng.bytes(48) if rng.random() < 0.3 else b"",
                interlace=rng.random() < 0.3,
            )
        )
    return gif_of(17, 13, frames)


def seen(frames):
    """Without the colours under an alpha of 0, on which versions of Pillow disagree."""
    return frames * (frames[..., 3:] > 0) if frames.shape[-1] == 4 else frames


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_the_frames_of_random_gifs_are_pillows(mode):
    for i in range(25):
        Path("a.gif").write_bytes(data := random_gif(mode == "RGBA"))
        got = stacked("-", data=data) if i % 2 else stacked("a.gif")
        np.testing.assert_array_equal(seen(got), seen(frames_of("a.gif", mode)), str(i))
        run("flip --strict a.gif -o a.webp")
        np.testing.assert_array_equal(
            stacked("a.webp", f"--channels {mode.lower()}"), got[:, :, ::-1]
        )


@pytest.mark.parametrize("lossless", [False, True])
def test_the_frames_of_a_webp_are_pillows(lossless):
    arrays = np.repeat(levels(1, 30, 40, 4), 6, 0)
    for i in range(1, 6):
        arrays[i:, 3 * i : 3 * i + 9, 5 * i : 5 * i + 7] = levels(9, 7, 4)
    save_all("a.webp", arrays, lossless=lossless)
    np.testing.assert_array_equal(stacked("a.webp"), frames_of("a.webp", "RGBA"))


def test_an_animation_keeps_every_frame_with_its_timing():
    arrays = levels(4, 20, 30, 3)
    arrays[2, :9] = arrays[1, :9]  # so that two frames of the crop are equal
    save_all("a.webp", arrays, lossless=True, duration=TIMES, loop=2)
    run("crop --size 30x9 --at 0,0 --strict a.webp -o b.webp")
    np.testing.assert_array_equal(frames_of("b.webp"), arrays[:, :9])
    assert playback_of("b.webp") == (TIMES, 2)
    piped = run("crop --size 30x9 --at 0,0 - -f webp -o -", Path("a.webp").read_bytes())
    assert piped == Path("b.webp").read_bytes()


def test_an_animation_is_lossy_only_if_its_input_is_or_a_quality_is_given():
    ramp = np.linspace(0, 150, 48, dtype="u1")
    arrays = [np.dstack([np.tile(ramp + 30 * i, (32, 1))] * 3) for i in range(3)]
    save_all("exact.webp", arrays, lossless=True)
    save_all("lossy.webp", arrays)
    for words in "lossy.webp", "exact.webp --quality 90", "lossy.webp --fast-decode":
        run(f"resize --scale 0.25 {words} -o b.webp")
        assert b"VP8L" not in Path("b.webp").read_bytes()
        wanted = stacked(words.split()[0], "then resize --scale 0.25")
        assert abs(frames_of("b.webp") - wanted).mean() < 2


def test_every_frame_gets_the_orientation_and_the_profile():
    arrays, profile = levels(3, 8, 12, 3), display_profile()
    save_all("a.webp", arrays, lossless=True, icc_profile=profile, exif=exif(6))
    run("flip a.webp -o b.webp")
    np.testing.assert_array_equal(frames_of("b.webp"), arrays.transpose(0, 2, 1, 3))
    assert Image.open("b.webp").info["icc_profile"] == profile
    Image.fromarray(arrays[2]).save("last.png", icc_profile=profile)
    run("flip --to-srgb --no-orient a.webp -o b.webp")
    run("flip --to-srgb last.png -o b.png")
    np.testing.assert_array_equal(frames_of("b.webp")[2], Image.open("b.png"))


@pytest.mark.parametrize(("repeats", "plays"), [(None, 1), (0, 0), (2, 3)])
def test_into_a_directory_an_animated_gif_becomes_webp(repeats, plays):
    Path("in").mkdir()
    frames = plain_gif("in/a.gif", repeats)
    Path("in/still.gif").write_bytes(gif_of(3, 2, [gif_frame(levels(2, 3) % 16)]))
    assert halfpix("flip in -o out/ --dry-run").split() == ["out/a.webp", "out/still.png"]
    run("flip in -o out/ --strict -q")
    assert names_in("out") == ["a.webp", "still.png"]
    np.testing.assert_array_equal(frames_of("out/a.webp"), frames[:, :, ::-1])
    assert playback_of("out/a.webp") == (TIMES, plays)


def test_an_animated_gif_in_a_shard_becomes_webp():
    frames = plain_gif("a.gif")
    with tarfile.open("in.tar", "w") as tar:
        tar.add("a.gif")
    halfpix("flip --strict in.tar -o out.tar")
    with tarfile.open("out.tar") as tar:
        np.testing.assert_array_equal(frames_of(tar.extractfile("a.webp")), frames[:, :, ::-1])


def test_other_outputs_take_the_first_picture_and_say_so():
    frames = plain_gif("a.gif")
    save_all("a.tif", frames)
    for words, says in ("a.gif -f tiff", "first frame"), ("a.gif", "first frame"):
        got = frames_of(io.BytesIO(run(f"flip {words} -o -", says=says)))
        np.testing.assert_array_equal(got, frames[:1, :, ::-1])
    run("flip a.tif --lossless -o b.webp", says="only the first")
    np.testing.assert_array_equal(frames_of("b.webp"), frames[:1, :, ::-1])
    fails(1, "only the first.*--strict", "flip --strict a.tif -o b.png")
    fails(0, "only the first", "tile --size 4x4 --split a.tif -o tiles/")
    fails(0, "only the first", "flip --stats a.tif")
    assert all(Image.open(tile).n_frames == 1 for tile in Path("tiles").iterdir())
    halfpix("flip --strict --frames a.gif -o each/")
    assert names_in("each") == [f"a-00000{i}.png" for i in range(4)]


def test_indexed_frames_need_one_palette():
    indices = levels(3, 4, 5) % 16
    Path("a.gif").write_bytes(gif_of(5, 4, map(gif_frame, indices)))
    np.testing.assert_array_equal(stacked("a.gif", "--indexed")[..., 0], indices)
    own = gif_frame(indices[1], palette=rng.bytes(48))
    Path("a.gif").write_bytes(gif_of(5, 4, [gif_frame(indices[0]), own]))
    fails(1, "frame 1 .*palette.*leave out --indexed", "flip --indexed --frames a.gif -o out/")


def test_a_frame_that_sticks_out_of_the_canvas_is_cut_off():
    indices = levels(3, 4, 5) % 16
    frames = [
        gif_frame(indices[0]),
        gif_frame(indices[1], (3, 2), 3),
        gif_frame(indices[2], (9, 0), 2),
    ]
    Path("a.gif").write_bytes(gif_of(5, 4, [*frames, gif_frame(indices[0][:0])]))
    wanted = np.repeat(indices[:1], 4, 0)
    wanted[1, 2:, 3:] = indices[1, :2, :2]
    np.testing.assert_array_equal(stacked("a.gif", "--indexed")[..., 0], wanted)


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_a_cut_animation_fails_unless_that_is_allowed(name):
    frames = plain_gif("a.gif")
    save_all("a.webp", frames, lossless=True)
    os.truncate(name, Path(name).stat().st_size - 40)
    fails(1, "truncated.*--allow-truncated", f"flip {name} -o b.webp")
    assert not Path("b.webp").exists()
    run(f"flip --allow-truncated {name} -o b.webp", says="truncated")
    np.testing.assert_array_equal(frames_of("b.webp")[:3], frames[:3, :, ::-1])


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_a_damaged_animation_gives_the_same_frames_whatever_the_heap_held(name):
    Path("a.gif").write_bytes(random_gif(True))
    save_all("a.webp", levels(3, 20, 20, 4))
    data = np.fromfile(name, "u1")
    for _ in range(30):
        damaged = data.copy()
        damaged[rng.integers(30, len(data), 3)] = levels(3)
        damaged.tofile("damaged")
        words = "flip --allow-truncated --max-pixels 9999 --frames damaged -f npy -o -"
        a, b = (
            finished(words, env=os.environ | {"MALLOC_PERTURB_": fill}) for fill in ("1", "195")
        )
        assert a.returncode in (0, 1), a.stderr
        assert (a.returncode, a.stdout) == (b.returncode, b.stdout)


def test_a_tiny_file_cannot_claim_a_long_and_huge_animation():
    Path("a.gif").write_bytes(gif_of(8000, 8000, [gif_frame(levels(1, 1) % 16)] * 1000))
    for words in "a.gif -o b.webp", "--frames a.gif -o out/":
        fails(1, "1000 frames of 8000x8000 .*--max-pixels", f"crop --size 1x1 --at 0,0 {words}")


def unlike_pages(name):
    pages = [levels(9, 11, 3), levels(40, 30).astype("u2") * 200, rng.random((5, 6), "f4")]
    with tifffile.TiffWriter(name) as file:
        for page in pages:
            file.write(page, metadata=None)
    return pages


def assert_pages(file, wanted):
    with tifffile.TiffFile(file) as tiff:
        got = [page.asarray() for page in tiff.pages]
    assert [(page.dtype, page.tolist()) for page in got] == [
        (page.dtype, page.tolist()) for page in wanted
    ]


def test_each_page_of_a_tiff_is_planned_for_itself():
    flipped = [page[:, ::-1] for page in unlike_pages("a.tif")]
    run("flip --strict a.tif -o b.tif")
    assert_pages("b.tif", flipped)
    assert_pages(io.BytesIO(run("flip - -o -", Path("a.tif").read_bytes())), flipped)
    with Path("a.tif").open() as file:
        halfpix("flip - -o c.tif", stdin=file)
    assert_pages("c.tif", flipped)


def test_a_page_that_fails_is_named_and_leaves_no_output():
    unlike_pages("a.tif")
    fails(1, "a.tif: page 3 of 3: ", "crop --size 8x8 --at 0,0 a.tif -o b.tif")
    assert names_in(".") == ["a.tif"]


def test_replacing_an_input_keeps_its_pictures():
    pages = unlike_pages("a.tif")
    halfpix("resize --fit 20x20 --no-enlarge --force a.tif -o a.tif")
    with tifffile.TiffFile("a.tif") as tiff:
        assert [page.shape for page in tiff.pages] == [pages[0].shape, (20, 15), pages[2].shape]
    save_all("a.webp", arrays := levels(4, 9, 11, 3), lossless=True, duration=TIMES, loop=7)
    halfpix("flip --force a.webp -o a.webp")
    np.testing.assert_array_equal(frames_of("a.webp"), arrays[:, :, ::-1])
    assert playback_of("a.webp") == (TIMES, 7)
    fails(1, "--drop-extras", "flip --force a.webp -f png -o a.webp")


def xxh(text):
    return subprocess.check_output(["xxhsum", "-H2"], input=text, text=True)[:32]


@pytest.mark.parametrize("name", ["a.tif", "a.webp"])
def test_the_digest_covers_every_picture(name):
    def digests(words):
        halfpix(f"flip {words} -o out/ --manifest m.jsonl")
        return [json.loads(line)["digest"] for line in Path("m.jsonl").read_text().splitlines()]

    arrays = levels(3, 9, 11, 3)
    save_all(name, arrays, lossless=True)
    a, b, c = digests(f"--frames {name}")
    assert digests(name) == [xxh(xxh(f"{a} {b}") + " " + c)]
    halfpix(f"flip --strict {name} --check m.jsonl")
    arrays[2, 8, 10] ^= 1
    save_all(name, arrays, lossless=True)
    fails(1, "digest differs", f"flip {name} --check m.jsonl")


def test_check_takes_pages_of_different_types():
    unlike_pages("a.tif")
    halfpix("resize --scale 2 a.tif -o b.tif --manifest m.jsonl")
    halfpix("resize --scale 2 a.tif --check m.jsonl")


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_many_pictures_take_no_more_memory_than_a_few(name):
    def peak_megabytes(count):
        pictures = np.zeros((count, 500, 600), "u1")
        pictures[:, 0, 0] = range(count)
        save_all(name, pictures, compression="packbits")
        words = f"flip -j 1 {name} -o out/ --force"
        fails(0, "", words, under=["time", "-o", "peak", "-f", "%M"], env=os.environ | unchecked)
        assert Image.open(next(Path("out").iterdir())).n_frames == count
        return int(Path("peak").read_text()) / 1024

    unchecked = {"ASAN_OPTIONS": "quarantine_size_mb=0"}  # or ASan holds what is freed
    assert peak_megabytes(100) < peak_megabytes(3) + 10  # the samples are 29 MiB
