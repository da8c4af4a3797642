"""libhalfpix as a whole: its symbols, header and examples, and its agreement with the program."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import imagefiles as make
import numpy as np
import pytest
from commands import HALFPIX, ROOT, TESTDATA, finished, halfpix

BUILT, HOST = HALFPIX.parent, ROOT / "tests/host"
TO_NPY = BUILT / "tests/host/to_npy"
PHOTO = TESTDATA / "checked/baseline.jpg"

JOBS = """\
baseline.jpg resize
baseline.jpg resize --size 5
baseline.jpg resize --scale 0,5
baseline.jpg resize --scale 99999.5
baseline.jpg resize --shrot 5
baseline.jpg resize --short 5 then corp
baseline.jpg pad --pad 1 --value 0.5,0.25
baseline.jpg pad --pad 1 --max-pixels 100
baseline.jpg crop --size 999x999
baseline.jpg preset imagenat
baseline.jpg warp-grid --grid missing.npy
missing.png convert-fp16
text.png convert-fp16
cut.jpg convert-fp16
cut.png convert-fp16
cut.jpg convert-fp16 --allow-truncated
cut.png convert-fp16 --allow-truncated --strict
large.npy convert-fp16
hwc.npy resize --short 5
"""


def output_of(*words, **options):
    return subprocess.check_output(words, text=True, **options)


@pytest.fixture
def decimal_comma():
    """An environment whose locale writes numbers with a decimal comma."""
    Path("locales").mkdir()
    output_of("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "locales/de")
    env = os.environ | {"LOCPATH": str(Path("locales").resolve()), "LC_ALL": "de"}
    assert output_of("locale", "decimal_point", env=env) == ",\n"
    return env


def test_both_libraries_export_the_released_functions_and_nothing_else():
    def symbols(option, library):
        lines = output_of("nm", option, "--defined-only", BUILT / library)
        # ASan marks each variable with a symbol of its own.
        return sorted(re.findall(r"^\w+ [^A] (?!__odr_asan)(\S+)$", lines, re.M))

    want = (HOST / "exported.txt").read_text().split()
    names = sorted(symbol.partition("@")[0] for symbol in want)
    assert len(names) < 40 and all(name.startswith("halfpix_") for name in names)
    assert symbols("--dynamic", "libhalfpix.so") == want
    assert symbols("--extern-only", "libhalfpix.a") == names
    header = (ROOT / "lib/api/halfpix.h").read_text()
    assert sorted(re.findall(r"^\w.*\b(halfpix_\w+)\(", header, re.M)) == names


def test_the_header_compiles_alone_as_c99_and_as_cpp():
    shutil.copy(ROOT / "lib/api/halfpix.h", ".")
    Path("main.c").write_text(
        '#include "halfpix.h"\nint main(void) { return !halfpix_version(); }\n'
    )
    strict = "-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "main.c"
    output_of("cc", "-std=c99", *strict)
    output_of("c++", "-x", "c++", "-std=c++11", *strict)
    assert " U halfpix_version\n" in output_of("nm", "main.o")


def test_the_library_gives_the_pinned_digests_in_any_locale(decimal_comma):
    for path in TESTDATA.iterdir():
        Path(path.name).symlink_to(path)
    check = sys.executable, HOST / "library_pinned.py", "pinned.txt", HALFPIX, TO_NPY
    assert int(output_of(*check, env=decimal_comma | {"PYTHONPATH": str(ROOT / "tests/cli")})) > 300


def test_messages_and_warnings_are_the_programs_and_the_library_prints_none(decimal_comma):
    shutil.copy(PHOTO, ".")
    Path("cut.jpg").write_bytes(PHOTO.read_bytes()[:1500])
    Path("cut.png").write_bytes((TESTDATA / "checked/palette.png").read_bytes()[:900])
    Path("text.png").write_text("text\n")
    np.save("large.npy", np.full((4, 4), 1e9, "f4"))
    np.save("hwc.npy", np.zeros((9, 9, 3)))
    jobs = [line.split(" ", 1) for line in JOBS.splitlines()]
    want = "".join(finished(f"{chain} {name} -o out.npy").stderr for name, chain in jobs)
    lines = "".join(f"{name}\tout.npy\t{chain}\n" for name, chain in jobs)
    got = subprocess.run(TO_NPY, input=lines, env=decimal_comma, capture_output=True, text=True)
    assert (got.returncode, got.stdout, got.stderr) == (0, want, "")
    assert want.count("\n") >= len(jobs)


def test_each_allocation_fails_for_images_with_profiles_and_exif():
    profile, photo, inks = make.display_profile(), make.picture(12, 11), make.picture(9, 9, 4)
    notes = make.iccp(profile) + make.chunk(b"eXIf", make.exif(6))
    files = {
        "a.png": make.png(photo, make.RGB, 8, 1, notes),
        "b.jpg": make.saved(photo, "JPEG", icc_profile=profile, exif=b"Exif\0\0" + make.exif(6)),
        "c.jpg": make.saved(inks, "JPEG", "CMYK", icc_profile=make.press_profile()),
    }
    for name, contents in files.items():
        Path(name).write_bytes(contents)
        subprocess.run([BUILT / "tests/host/test_host_memory", name], check=True)


def test_the_batch_example_gives_what_stack_does():
    files = sorted(TESTDATA.glob("checked/*.jpg"))
    example = [BUILT / "examples/batch", "preset imagenet", *files]
    halfpix(f"preset imagenet {' '.join(map(str, files))} --stack -o want.npy")
    assert subprocess.check_output(example) == np.load("want.npy").tobytes()
    failed = subprocess.run([*example, "missing.png"], capture_output=True, text=True)
    assert failed.returncode == 1 and "input 3: missing.png: cannot open" in failed.stderr


def test_the_server_example_answers_each_request():
    shutil.copy(PHOTO, "good.jpg")
    Path("bad.jpg").write_text("text\n")
    halfpix("preset imagenet good.jpg -o want.npy")
    said = output_of(BUILT / "examples/server", "good.jpg", "bad.jpg", *["good.jpg"] * 4)
    first = float(np.load("want.npy").flat[0])
    assert said.splitlines().count(f"good.jpg: 200 the first sample is {first:.9g}") == 5
    assert "bad.jpg: 400 the file is no " in said
