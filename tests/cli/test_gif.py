"""Reading GIF, against Pillow. test_pages.py has animations."""

import io
import re
import shutil
import struct
import subprocess
from pathlib import Path

from commands import HALFPIX, halfpix
from imagefiles import (
    display_profile,
    noise,
    opened,
    picture,
    pixels,
    refused,
    run,
    same,
    samples,
    saved,
)
from PIL import Image


def gif(width, height, colours=256, **options):
    image = Image.fromarray(noise(height, width, levels=colours), "P")
    image.putpalette(noise(colours, 3).tobytes())
    file = io.BytesIO()
    image.save(file, "GIF", **{"interlace": False, **options})
    return file.getvalue()


def colours_of(data):
    image = opened(data)
    mode = "L" if image.mode == "L" else "RGB"
    return pixels(image.convert(mode + "A" * ("transparency" in image.info)))


def test_colours_gray_transparency_and_interlacing_are_pillows():
    for size, colours in ((1, 1), 2), ((17, 19), 5), ((150, 131), 256):
        for options in {}, {"interlace": True}, {"transparency": 1, "optimize": False}:
            data = gif(*size, colours, **options)
            same(samples(data, piped=colours == 5), colours_of(data), (size, options))
    for channels, options in (1, {}), (2, {"transparency": 7}):
        data = saved(noise(40, 40, 1), "GIF", optimize=False, **options)
        assert colours_of(data).shape[-1] == channels
        same(samples(data), colours_of(data))


def test_a_frame_lies_on_its_canvas_and_further_frames_draw_a_warning():
    for options in {}, {"transparency": 3, "interlace": True}:
        data, size = gif(20, 18, **options), struct.pack("<HH", 20, 18)
        for canvas in (31, 29), (5, 5):
            moved = data.replace(b",\0\0\0\0" + size, b",\4\0\3\0" + size)
            moved = moved[:6] + struct.pack("<HH", *canvas) + moved[10:]
            same(samples(moved), colours_of(moved), (options, canvas))
    data = gif(
        20, 18, save_all=True, append_images=[Image.fromarray(picture(20, 18))], comment="a,b"
    )
    same(samples(data, warning="only its first frame"), colours_of(data))


def test_indexed_gives_the_indices_and_a_png_keeps_their_palette():
    data = gif(20, 18, 16, transparency=3)
    same(samples(data, "convert-fp32 --indexed"), pixels(data))
    written = run(data, "pad --pad 0 --indexed")
    same(pixels(written), pixels(data))
    same(colours_of(written), colours_of(data))


def test_a_cut_file_is_refused_or_read_as_far_as_it_goes_and_a_corrupt_or_huge_one_is_refused():
    for interlace in False, True:
        data = gif(64, 64, interlace=interlace)
        for end in 3, 9, 400, 788, len(data) // 2, -2:
            refused(data[:end], "truncated", piped=interlace)
        got = samples(data[: len(data) // 2], "convert-fp32 --allow-truncated", warning="truncated")
        wanted = colours_of(data)
        if interlace:
            same(got[::8], wanted[::8])
            same(got[1::2], got[::2])
        else:
            same(got[:16], wanted[:16])
            assert (got[-1] == opened(data).getpalette()[:3]).all()
        same(samples(data[:-1]), wanted)
    size = struct.pack("<HH", 64, 64)
    refused(data.replace(size, struct.pack("<HH", 64, 99)), "corrupt")
    refused(data.replace(size, b"\xff" * 4), "--max-pixels")
    refused(data[:781] + b";", "no frame")


def test_a_tiny_file_cannot_claim_more_than_the_lower_limit():
    tiny = gif(1, 1, 2)
    refused(tiny[:6] + struct.pack("<HH", 16384, 16385) + tiny[10:], "--max-pixels")


def test_damage_in_the_pixels_is_read_only_under_allow_truncated():
    data = gif(64, 64)
    longer = data.replace(struct.pack("<HH", 64, 64), struct.pack("<HH", 64, 99))
    refused(longer, "--allow-truncated")
    got = samples(longer, "convert-fp32 --allow-truncated", warning="damaged")
    same(got[:64], colours_of(data))
    assert (got[64:] == opened(data).getpalette()[:3]).all()


def test_a_profile_and_oblong_pixels_are_carried():
    data, profile = gif(20, 18), display_profile()
    pieces = [profile[i : i + 255] for i in range(0, len(profile), 255)]
    blocks = b"".join(bytes([len(piece)]) + piece for piece in [b"ICCRGBG1012", *pieces, b""])
    twice_as_wide = bytes([2 * 64 - 15])
    tagged = data[:12] + twice_as_wide + data[13:781] + b"!\xff" + blocks + data[781:]
    same(samples(tagged), colours_of(data))
    for words in "flip", "resize --scale 2":
        info = opened(run(tagged, words)).info
        assert info["icc_profile"] == profile and info["aspect"][1] == 2 * info["aspect"][0]


def test_a_large_code_size_is_named():
    screen = b"GIF89a" + struct.pack("<HHBBB", 1, 1, 0x80, 0, 0) + bytes([9, 9, 9, 1, 2, 3])
    codes = (512 | 1 << 10 | 513 << 20).to_bytes(4, "little")  # clear, index 1, end
    data = screen + b"," + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\x09\x04" + codes + b"\0;"
    assert colours_of(data).tolist() == [[[1, 2, 3]]]
    refused(data, "a GIF with an LZW code size of 9")


def test_a_chain_that_only_moves_samples_keeps_the_palette():
    for options in {}, {"transparency": 3}, {"interlace": True}:
        data = gif(20, 18, 16, **options)
        written = run(data, "flip")
        same(pixels(written), pixels(data)[:, ::-1])
        same(colours_of(written), colours_of(data)[:, ::-1])
    padded = opened(run(gif(20, 18, 16), "pad --pad 1 --value 1,0,0"))
    assert (padded.mode, padded.getpixel((0, 0))) == ("P", 16)
    assert padded.getpalette()[48:] == [255, 0, 0]


def test_a_module_that_is_there_but_does_not_load_is_not_called_missing():
    def said():
        done = subprocess.run(["./alone", "info", "a.gif"], capture_output=True, text=True)
        assert done.returncode == 1
        return done.stderr

    shutil.copy(HALFPIX, "alone")
    Path("a.gif").write_bytes(b"GIF89a")
    assert re.search("install the package halfpix-modules, or build halfpix again", said())
    modules = Path("halfpix-" + halfpix("--version").split()[1])
    modules.mkdir()
    (modules / "halfpix-gif.so").touch()
    assert re.search("halfpix-gif.so: .*it is installed, so install .* the library", said())
