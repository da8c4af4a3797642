"""Limits, formats that are not read, and names in messages."""

import io
import subprocess
from pathlib import Path

import numpy as np
from commands import TESTDATA, fails
from imagefiles import (
    attempt,
    cjpeg,
    noise,
    npy,
    npy_of,
    opened,
    picture,
    pixels,
    png,
    refused,
    run,
    same,
    samples,
    saved,
)
from oversized import PROFILE_LIMIT, jpeg_with_scans, refusals, with_profile


def test_each_limit_refuses_with_its_cause_from_a_file_or_a_pipe():
    for _, data, cause in refusals():
        refused(data, cause)
        refused(data, cause, piped=True)


def test_a_file_right_at_a_limit_is_read():
    for kind in ("PNG", "JPEG"):
        data = with_profile(kind, PROFILE_LIMIT if kind == "JPEG" else PROFILE_LIMIT - 4096)
        assert opened(run(data, "pad --pad 0 -f jpeg")).info["icc_profile"]
    assert attempt(jpeg_with_scans(500), "pad --pad 0").returncode == 0
    row = noise(1, 1 << 22, 1)
    same(samples(saved(row, "PNG"), "crop --size 5x1 --at 4194299,0"), row[:, -5:])


def test_max_pixels_counts_an_items_pixels_of_the_input_and_of_the_output():
    for data in (png(noise(4, 5, 3)), cjpeg(noise(4, 5, 3)), npy(noise(6, 3, 4, 5))):
        run(data, "pad --pad 0 --max-pixels 20")
        refused(data, "input", "crop --size 1x1 --max-pixels 19")
        refused(data, "output", "pad --pad 1 --max-pixels 41")
        refused(data, "--max-pixels", "resize --size 40000x40000")
    run(npy(noise(4, 5)), "convert-fp16 --max-pixels 19")


def test_a_format_that_is_not_read_is_named_whatever_the_file_is_called():
    photo, archive = picture(8, 8), io.BytesIO()
    np.savez(archive, photo)
    refused(saved(photo, "PDF"), "a PDF, which halfpix does not read")
    for data, cause in [
        (archive.getvalue(), ".npz"),
        (b"<!DOCTYPE html>", "HTML"),
        (b"\r\n  <html><body>", "HTML"),
        (b"version https://git-lfs", "git lfs pull"),
        (b"", "empty"),
        (bytes(500), "no PNG, JPEG or .npy"),
    ]:
        refused(data, cause)
    Path("misnamed.JPEG").write_bytes(png(photo))
    subprocess.run(["halfpix", "pad", "--pad", "0", "misnamed.JPEG", "-o", "right.PNG"], check=True)
    same(pixels(Path("right.PNG").read_bytes()), photo)


def test_control_characters_from_names_and_files_are_escaped_in_messages():
    says = r"^halfpix: a\\n\\x1b\[2J\\xc2\\x9bé: cannot open"
    fails(1, says, "pad --pad 1 'a\n\x1b[2J\x9bé' -o out.png")
    refused(npy_of("{'descr': '\x1b[2J\n', 'fortran_order': False, 'shape': ()}"), r"'\x1b[2J\n'")


def test_a_side_over_its_own_limit_is_not_answered_with_advice_to_raise_max_pixels():
    fails(
        1,
        "side over the limit of 4194304",
        f"resize --size 5000000x5000000 {TESTDATA}/card.png -o out.npy",
    )
