"""AVIF, held to libavif's tools."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import halfpix
from heiffiles import ALPHA, Item, avif, body_of, coded, heif, role, size
from imagefiles import (
    camera_exif,
    display_profile,
    exif,
    noise,
    opened,
    picture,
    pixels,
    png,
    refused,
    result,
    run,
    same,
    samples,
    saved,
)
from PIL.PngImagePlugin import PngInfo


def uses_libyuv(program):
    return b"libyuv" in subprocess.check_output(["ldd", program])


def decoded(data):
    module = next(Path(os.environ["HALFPIX"]).parent.glob("halfpix-*/halfpix-avif.so"))
    if uses_libyuv(module) != uses_libyuv(shutil.which("avifdec")):
        pytest.skip("libavif computes other colours with libyuv, which only one of the two has")
    Path("peer.avif").write_bytes(data)
    subprocess.run(["avifdec", "-d", "8", "peer.avif", "peer.png"], check=True, capture_output=True)
    return pixels(Path("peer.png").read_bytes())


def written(x, options="", **saving):
    return run(saved(x, "PNG", **saving), "pad --pad 0 -f avif " + options)


def test_samples_come_with_alpha_gray_and_8_to_12_bits():
    x = picture(80, 64, 4)
    same(samples(avif(x), piped=True), x)
    for bits in 10, 12:
        data = avif(png(x[..., :3].astype("u2") * 257, depth=16), f"--lossless --depth {bits}")
        same(samples(data), x[..., :3] / 255 * (2**bits - 1), bits, 0.51)
        same(result(data, "convert-fp32 --layout hwc"), samples(data) / (2**bits - 1), bits, 1e-7)
    same(samples(avif(x[..., :1], "--min 0 --max 0 --yuv 400")), x[..., :1])
    x[..., 3] = 128
    same(samples(avif(x, "--min 0 --max 0 --cicp 1/13/0 -p")), x, within=1)


def test_halved_chroma_is_interpolated_and_video_range_is_expanded():
    ramp = np.tile(np.arange(256, dtype="u1"), (8, 1))[..., None]
    same(samples(avif(ramp, "--min 0 --max 0 -y 400 -r limited")), ramp, within=1)
    x = picture(33, 21, grain=2)
    for options in "-y 420", "-y 422", "-y 420 -r limited":
        same(samples(data := avif(x, options)), decoded(data), options, 1)


def test_the_containers_orientation_is_applied_and_never_the_exifs():
    x = picture(24, 16, 4)
    for turns in range(4):
        for mirror, axis in ("", ()), ("--imir 0", 0), ("--imir 1", 1):
            data = avif(x, f"--lossless --irot {turns} {mirror}")
            same(samples(data), np.flip(np.rot90(x, turns), axis), (turns, mirror))
    same(samples(data, "convert-fp32 --no-orient"), x)
    same(samples(avif(x, "--lossless --crop 2,4,10,6 --irot 1")), np.rot90(x[4:10, 2:12]))
    Path("exif").write_bytes(exif(6))
    turned = avif(x[..., :3], "--lossless --exif exif --irot 3")
    for data, turns in (turned, 3), (turned.replace(b"irot\3", b"irot\0"), 0):
        same(samples(data), np.rot90(x[..., :3], turns))
        assert opened(run(data, "pad --pad 0 -f jpeg --keep-metadata")).getexif()[274] == 1


def test_a_profile_or_colour_codes_are_read_and_written():
    source = saved(picture(80, 64), "PNG", icc_profile=display_profile())
    for data in avif(source), run(source, "pad --pad 0 -f avif --lossless"):
        assert opened(run(data, "pad --pad 0 -f png")).info["icc_profile"] == display_profile()
        same(samples(data, "convert-fp32 --to-srgb"), samples(source, "convert-fp32 --to-srgb"))
    hdr = avif(picture(8, 8), "--lossless --cicp 9/16/0")
    assert b"cICP\x09\x10\0\1" in run(hdr, "pad --pad 0 -f png")
    assert b"nclx\0\x09\0\x10" in run(hdr, "flip -f avif")


def test_a_grid_is_quiet_and_further_pictures_or_frames_are_extras():
    x = picture(128, 64, 4)
    same(samples(avif(x, "--lossless --grid 2x1")), x)
    one = avif(x[..., :3])
    for data in heif(coded(one), coded(one)), avif(x[..., :3], "--lossless from.png"):
        same(samples(data, warning="only its primary one")[..., :3], x[..., :3])
        command = ["halfpix", "flip", "input", "-o", "input", "-f", "avif", "--force"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 1 and b"--drop-extras" in done.stderr


def test_a_cut_oversized_or_unreadable_file_is_named_as_such():
    data = avif(picture(24, 16, 4))
    for length in 20, 100, len(data) - 1:
        refused(data[:length], "truncated; copy or download it again\n", "flip --allow-truncated")
    refused(data, "--max-pixels", "flip --max-pixels 100")
    for item in 0, 1:  # no data for the colours, or for the alpha
        at = data.index(b"iloc") + 22 + 14 * item
        refused(data[:at] + bytes(4) + data[at + 4 :], "AVIF")
    item = coded(avif(picture(24, 16)))
    alpha = coded(avif(picture(12, 8, 1), "-y 400"), role(ALPHA), auxl=[1])
    refused(heif(item, alpha), "its alpha has another size")
    refused(heif(Item(b"iden", b"", [size(24, 16)], {"dimg": [2]}), item), "does not read")
    item.properties[1] = size(20000, 20000)
    refused(heif(item), "--max-pixels")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_what_is_written_is_exact_if_lossless_and_alpha_always_is(channels):
    x = picture(45, 31, channels, grain=24)
    same(samples(written(x, "--lossless")), x)
    data = written(x)
    same(samples(data), x, within=24)
    if channels % 2 == 0:
        same(samples(data)[..., -1], x[..., -1])
    if channels > 2:
        same(decoded(data), samples(data), within=1)


def test_quality_and_chroma_count_and_threads_do_not():
    x = picture(200, 150, grain=4)
    files = [written(x, f"--quality {quality} --chroma 444") for quality in (20, 60, 95)]
    errors = [abs(samples(file) - x).mean() for file in files]
    assert errors[0] > errors[1] > errors[2] and len(files[0]) < len(files[1]) < len(files[2])
    assert written(x, "--threads 1") == written(x, "--threads 3")
    halved = [body_of(file, b"av1C")[2] & 12 for file in (written(x), files[2])]
    assert halved == [12, 0]
    assert body_of(run(files[2], "flip -f avif"), b"av1C")[2] & 12 == 0


def test_deep_levels_keep_10_bits_or_all_that_they_have_or_fail():
    x = noise(16, 16, 3, levels=65536)
    refused(png(x, depth=16), "12 bits", "flip -f avif --lossless")
    data = run(png(x, depth=16), "pad --pad 0 -f avif --quality 100 --chroma 444")
    same(samples(data), x / 65535 * 1023, within=2)
    for bits in 10, 12:
        ramp = np.arange(65536, dtype="u2").reshape(256, 256, 1).repeat(3, 2)
        data = avif(png(ramp, depth=16), f"--lossless --depth {bits}")
        same(samples(run(data, "flip -f avif")), samples(data)[:, ::-1], bits)


def test_exif_xmp_and_oblong_pixels_are_written():
    (text := PngInfo()).add_itxt("XML:com.adobe.xmp", "<x:xmpmeta>a caption</x:xmpmeta>")
    x, saving = picture(20, 10), {"exif": camera_exif(6), "pnginfo": text}
    assert b"Someone" not in written(x, **saving)
    for options in "", "--no-orient":
        data = written(x, f"--lossless --keep-metadata {options}", **saving)
        same(samples(data), np.rot90(x, 3), options)
    back = run(data, "pad --pad 0 -f png --keep-metadata")
    assert b"a caption" in back and opened(back).getexif()[0x8298] == "Someone"
    across, down = opened(run(written(x, dpi=(100, 50)), "flip -f png")).info["aspect"]
    assert across / down == pytest.approx(2, 1e-3)


def test_skip_existing_redoes_a_cut_output():
    whole, other = written(picture(20, 10)), written(picture(20, 10), "--quality 10")
    for there, wanted in (whole[:-1], whole), (whole[:-9] + bytes(9), whole), (other, other):
        Path("o.avif").write_bytes(there)
        subprocess.run(
            "halfpix pad --pad 0 input -o o.avif --skip-existing", shell=True, check=True
        )
        assert Path("o.avif").read_bytes() == wanted


@pytest.mark.parametrize(
    "options, quality",
    [
        ("--min 30 --max 30", 90),
        ("--min 3 --max 3", 95),
        ("--min 2 --max 2 --tilecolslog2 1 --tilerowslog2 1", 97),
        ("--min 3 --max 3 --grid 2x1", 95),
        ("--min 3 --max 3 from.png", 95),  # a sequence, which has the full headers
        ("--min 0 --max 0", 100),
    ],
)
def test_moved_samples_are_coded_as_finely_as_their_input(options, quality):
    data = avif(picture(256, 128), "--yuv 420 " + options)
    warning = "more pictures" if "png" in options else ""
    wanted = run(data, f"flip -f avif --quality {quality}", warning=warning)
    assert run(data, "flip -f avif", warning=warning) == wanted


def test_a_replaced_avif_keeps_its_quality_chroma_and_depth():
    deep = png(picture(64, 48).astype("u2") * 257, depth=16)
    for options in "--min 1 --max 1 --yuv 444", "--lossless":
        Path("a.avif").write_bytes(data := avif(deep, options + " --depth 12"))
        halfpix("resize --scale 0.5 --force a.avif -o a.avif")
        result = Path("a.avif").read_bytes()
        assert body_of(result, b"av1C")[2] & 0x6C == 0x60
        exact = run(data, "resize --scale 0.5 -f png")
        assert abs(samples(result) - samples(exact) * (4095 / 65535)).mean() < 8


def test_lossless_gray_stays_lossless():
    data = written(noise(20, 30, 1), "--lossless")
    want = samples(run(data, "resize --scale 2 -f png"))
    same(samples(run(data, "resize --scale 2 -f avif")), want)
