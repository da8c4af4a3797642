"""Side inputs, a chain for each item, geometry, encoding, and the kinds of source."""

import io
import pickle
import shlex
import subprocess
import tarfile
from pathlib import Path

import halfpix
import numpy as np
import pytest
from PIL import Image, ImageSequence
from support import CARD, PALETTE, PHOTO, PROGRAM, SHRINK, from_program, noise, same


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("warp-grid --flow {}", (100, 133, 2)),
        ("warp-grid --grid {} --mode bicubic", (1, 7, 9, 2)),
        ("combine --op multiply --with {}", (3, 1, 133)),
        ("combine --op add --with {0} then combine --op less --with {0}", ()),
    ],
)
@pytest.mark.parametrize("dtype", ["f4", "f8", "u1", "i4", ">f4"])
def test_a_side_input_in_memory_is_as_its_file(text, shape, dtype):
    side = np.asarray(noise(*shape) / (100 if "f" in dtype else 1)).astype(dtype)
    np.save("side.npy", side)
    chain, want = halfpix.Chain(text.format("@s")), from_program(text.format("side.npy"), PHOTO)
    planar = np.moveaxis(np.moveaxis(side, -3, -1).copy(), -1, -3) if shape else side
    for given in side, side.copy("F"), planar, "side.npy":
        same(chain(PHOTO, inputs={"s": given}), want)


def test_each_call_reads_its_side_input_afresh():
    chain, x = halfpix.Chain("combine --op add --with @w"), noise(1, 2, 3, dtype="f4")
    w = np.zeros(3, "f4")
    for value in 1, 2:
        w[:] = value
        same(chain(x, inputs={"w": w}), x + w)
    same(chain.batch([x, x], inputs={"w": w}), np.stack([x + w, x + w]))
    same(chain.batch([x, x], inputs=[{"w": w}, {"w": -w}]), np.stack([x + w, x - w]))


def test_mistakes_in_side_inputs_raise():
    chain, x = halfpix.Chain("combine --op add --with @w"), noise(1, 2, 3, dtype="f4")
    with Path("@w").open("wb") as file:
        np.save(file, x)
    same(halfpix.Chain("combine --op add --with ./@w")(x), x + x)
    for inputs, cause in (
        (None, r"nothing is given for @w; .* \./@w"),
        ({"v": x}, "nothing is given for @w"),
        ({"w": x[..., :2]}, "@w of shape .* does not broadcast"),
        ([x], "a dict"),
    ):
        with pytest.raises(halfpix.Error, match=cause):
            chain(x, inputs=inputs)
    with pytest.raises(halfpix.Error, match="overlaps"):
        chain(x.copy(), inputs={"w": x}, out=x)


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_chain_for_each_item(threads):
    texts = [f"crop --size {20 + x}x30 --at {x},5 then {SHRINK}" for x in range(7)]
    want = np.stack([from_program(text, PHOTO) for text in texts])
    same(halfpix.batch(texts, [PHOTO] * 7, threads=threads), want)
    same(halfpix.batch(map(halfpix.Chain, texts), [PHOTO] * 7, out=np.empty_like(want)), want)
    with pytest.raises(halfpix.Error, match="7 chains for 2 sources"):
        halfpix.batch(texts, [PHOTO] * 2)


def test_failed_items_are_left_out_or_named():
    chain, failed = halfpix.Chain(SHRINK), []
    sources = [b"junk", PHOTO, None, PHOTO.read_bytes()[:-900], CARD, "missing.png", PALETTE]
    want = chain.batch([PHOTO, CARD, PALETTE])
    same(chain.batch(sources, on_error=lambda *said: failed.append(said)), want)
    causes = {0: "the file is no ", 2: "not NoneType", 3: "truncated", 5: "missing.png: cannot"}
    assert [index for index, _ in failed] == list(causes)
    for index, error in failed:
        assert error.index == index and str(error).startswith(f"input {index}: ")
        assert causes[index] in str(error)
    for out in np.empty((7, *want.shape[1:]), "f4"), np.empty((7, *want.shape[1:]), "f4", "F"):
        got = chain.batch(sources, out=out, on_error=lambda *_: None)
        assert got.base is out and np.array_equal(got, want)
    assert len(chain.batch([b"", None], on_error=lambda *_: None)) == 0
    for bad in b"junk", None:
        with pytest.raises(halfpix.Error) as raised:
            chain.batch([PHOTO, CARD, bad])
        assert pickle.loads(pickle.dumps(raised.value)).index == 2


def test_an_item_whose_chain_or_side_input_is_bad_is_named():
    with pytest.raises(halfpix.Error, match="input 1: unknown step") as caught:
        halfpix.batch(["flip", "flop"], [PHOTO] * 2, on_error=print)
    assert caught.value.index == 1
    chain, x = halfpix.Chain("combine --op multiply --with @m"), noise(3, 4, 5, dtype="f4")
    inputs, failed = [{"m": "missing.png"}, {"m": np.float32(2)}], {}
    same(chain.batch([x, x], inputs=inputs, on_error=failed.__setitem__), 2 * x[None])
    assert list(failed) == [0] and "No such file" in str(failed[0])


def test_size_is_upright_and_needs_only_the_header():
    image, exif = Image.new("RGB", (640, 480)), Image.Exif()
    for exif[0x0112] in range(1, 9):
        image.save(file := io.BytesIO(), "JPEG", exif=exif)
        assert halfpix.size(file.getvalue()[:750]) == (
            (480, 640) if exif[0x0112] > 4 else image.size
        )
    assert halfpix.size(noise(2, 3, 5, 7)) == (7, 5)
    assert halfpix.size(np.broadcast_to(np.uint8(0), (70000, 80000))) == (80000, 70000)
    with pytest.raises(halfpix.Error, match="missing"):
        halfpix.size("missing.png")


@pytest.mark.parametrize(
    "text",
    [
        "resize --fit 160x160 then pad --to 160x160",
        "crop --size 70x50 --at 20,10 then flip then resize --scale 2",
        "warp-grid --rotate 30 --size 150x120",
        "warp-grid --homography 1.1,0.1,3,0,0.9,5,0.001,0,1",
    ],
)
def test_the_matrix_says_where_a_spot_goes(text):
    y, x = np.mgrid[:80, :120] + 0.5
    spot = np.exp(-((x - 50) ** 2 + (y - 35) ** 2) / 8).astype("f4")
    chain = halfpix.Chain(text)
    described, got = chain.describe(spot), chain(spot)
    assert (described.shape, described.dtype, described.grid) == (got.shape, got.dtype, None)
    u, v, w = described.matrix @ (50, 35, 1)
    centre = [((axis + 0.5) * got).sum() / got.sum() for axis in np.indices(got.shape)]
    assert centre == pytest.approx([v / w, u / w], abs=0.05)


def test_describe_needs_only_the_start_of_a_file():
    Image.fromarray(noise(60, 80, 3)).save(file := io.BytesIO(), "PNG")
    assert halfpix.Chain("flip").describe(file.getvalue()[:100]).shape == (3, 60, 80)


def test_describe_gives_the_grid_and_no_matrix_for_a_field():
    described = halfpix.Chain("resize --size 56x28 then patchify --size 14").describe(PHOTO)
    assert (described.shape, described.grid) == ((8, 3 * 14 * 14), (2, 4))
    flow = {"f": np.zeros((4, 5, 2), "f4")}
    assert halfpix.Chain("warp-grid --flow @f").describe(PHOTO, inputs=flow).matrix is None


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("--quality 55 --chroma 444", "jpeg"),
        ("", "JPG"),
        ("--compression small", "png"),
        ("--depth 16", "tiff"),
        ("", "exr"),
        ("--layout hwc", "npy"),
    ],
)
def test_encode_gives_the_programs_file(options, name):
    text = f"resize --fit 50x50 {options}"
    subprocess.run([PROGRAM, *shlex.split(text), CARD, "-o", f"want.{name}"], check=True)
    chain = halfpix.Chain(text)
    tensor = chain(CARD)
    assert chain.encode(CARD, name) == Path(f"want.{name}").read_bytes()
    same(chain(CARD), tensor)


@pytest.mark.parametrize(("source", "name"), [("a.tiff", "tiff"), ("a.gif", "webp")])
def test_encode_carries_pages_and_frames(source, name):
    first, *rest = (Image.new("RGB", (20, 10), (50 * i, 0, 0)) for i in range(3))
    first.save(source, save_all=True, append_images=rest)
    got = Image.open(io.BytesIO(halfpix.Chain("flip --lossless").encode(source, name)))
    reds = [frame.convert("RGB").getpixel((0, 0))[0] for frame in ImageSequence.Iterator(got)]
    assert reds == [0, 50, 100]


def test_encode_names_the_formats():
    with pytest.raises(halfpix.Error, match=r"'gif' is no format that is written.*\.png"):
        halfpix.Chain("flip").encode(PHOTO, "gif")


def test_file_objects_and_rows_are_sources():
    chain, contents = halfpix.Chain(SHRINK), PHOTO.read_bytes()
    want = chain(PHOTO)
    with PHOTO.open("rb") as file:
        rows = {"bytes": contents, "path": "gone.jpg"}, {"bytes": None, "path": str(PHOTO)}
        for source in file, io.BytesIO(contents), *rows:
            assert halfpix.size(source) == (133, 100)
            same(chain(source), want)
            same(chain.batch([source, source])[1], want)
        file.read()
        with pytest.raises(halfpix.Error, match="at its end"):
            chain(file)
    for source, cause in (
        (file, "cannot be read"),
        (io.StringIO("text"), '"rb"'),
        ({"image": contents}, "neither"),
        (np.ma.masked_equal(noise(9, 9) // 64, 0), "mask"),
    ):
        with pytest.raises(halfpix.Error, match=cause):
            chain(source)


def test_a_member_of_a_streamed_archive_is_a_source():
    with tarfile.open("a.tar", "w") as archive:
        archive.add(PHOTO)
    chain = halfpix.Chain(SHRINK)
    with tarfile.open("a.tar", "r|") as archive:
        same(chain(archive.extractfile(archive.next())), chain(PHOTO))


@pytest.mark.parametrize("how", ["path", "mapping", "batch", "side input"])
@pytest.mark.parametrize("height", [3, 900])
def test_out_may_map_a_file_that_is_read(how, height):
    x = np.random.default_rng(0).random((2, height, 500), "f4")
    np.save("x.npy", x)
    out, again = np.load("x.npy", "r+"), np.load("x.npy", "r")
    chain = halfpix.Chain("warp-grid --rotate 180 --mode nearest")
    if how == "batch":
        halfpix.Chain("flip").batch([again[1], again[0]], out=out[:, None])
    elif how == "side input":
        plus = halfpix.Chain("combine --op add --with @w")
        plus(np.zeros((height - 1, 500), "f4"), inputs={"w": again[0, :-1]}, out=out[0, 1:])
        assert np.array_equal(np.load("x.npy")[0, 1:], x[0, :-1])
        return
    else:
        chain("x.npy" if how == "path" else again, out=out)
    assert np.array_equal(
        np.load("x.npy"), x[::-1, :, ::-1] if how == "batch" else x[:, ::-1, ::-1]
    )


def test_a_mapped_out_keeps_the_items_that_a_batch_does_not_fill():
    x = noise(2, 1, 30, 40, dtype="f4")
    np.save("x.npy", x)
    out, again = np.load("x.npy", "r+"), np.load("x.npy", "r")
    halfpix.Chain("flip").batch([again[1], b"junk"], out=out, on_error=lambda *_: None)
    same(np.load("x.npy"), np.stack([x[1, ..., ::-1], x[1]]))
