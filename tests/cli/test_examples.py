r"""Runs every example of the manual, the help, the README and docs/pipelines.md.

What counts as an example:
- In man/*: a `.Bd -literal` display or a `.Dl` line. It is a bash script that must succeed (-e,
  -o pipefail), so it holds no prompt and no output. Write a backslash as \e and an apostrophe as
  \(aq. A display that cannot run here, for want of a GPU say, follows a line
  `.\" not run: REASON`.
- In the help: the lines after "Example:".
- In Markdown: a ```sh block, unless it runs the project's scripts or Makefile, which have tests
  of their own. Slurm is the stand-in of mock_slurm.py.

A page's examples run in their order in a fresh folder, so one may use what an earlier one
wrote. The inputs there are those of example_inputs.py: add any that a new example names.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, halfpix
from example_scripts import code_blocks, in_help, in_man, in_markdown
from manual import MAN, TOPICS, printed
from PIL import Image, ImageSequence

PIPELINES = (ROOT / "docs/pipelines.md").read_text()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples") / "inputs"
    subprocess.run([sys.executable, "-B", ROOT / "tests/cli/example_inputs.py", folder], check=True)
    return folder


@pytest.fixture(autouse=True)
def _inputs_and_slurm(_empty_folder, inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, ".", dirs_exist_ok=True)
    for name in list(os.environ):
        if name.startswith(("SLURM_", "SBATCH_", "MAKEFLAGS")):
            monkeypatch.delenv(name)
    (tmp_path / "bin/halfpix-slurm-array").symlink_to(ROOT / "slurm/halfpix-slurm-array")
    for name in "sbatch", "scancel", "scontrol", "squeue":
        (tmp_path / "bin" / name).symlink_to(ROOT / "tests/cli/mock_slurm.py")


def run_examples(examples):
    script = "\n".join(examples)
    assert "halfpix" in script
    command = ["bash", "-eux", "-o", "pipefail", "-c", script]
    assert subprocess.run(command, input=b"", stdout=subprocess.DEVNULL).returncode == 0


@pytest.mark.parametrize("topic", ["", *TOPICS])
def test_the_example_of_the_help_runs(topic):
    run_examples(in_help(halfpix(f"help {topic}")))


@pytest.mark.parametrize("page", sorted(page.name for page in MAN.glob("*.[1-9]")))
def test_the_examples_of_the_man_page_run(page):
    examples = in_man((MAN / page).read_text())
    if examples or page not in ("halfpix-formats.7", "halfpix.3"):
        run_examples(examples)


def test_the_examples_of_the_readme_run():
    run_examples(in_markdown((ROOT / "README.md").read_text()))


def test_the_tasks_give_what_their_page_says():
    run_examples(in_man((MAN / "halfpix-tasks.7").read_text()))

    def pixels(path):
        return np.array(Image.open(path), int)

    small = {
        str(p.relative_to("thumbnails")): Image.open(p) for p in Path("thumbnails").rglob("*.*")
    }
    sizes = [(213, 320), (213, 320), (320, 213), (96, 64), (96, 64)]
    assert [small[name].size for name in sorted(small)] == sizes
    for image in small.values():
        assert not image.getexif()
    assert Image.open("previews/IMG_3.jpg").size == (96, 64)
    assert np.load("pixels.npy").shape == (1, 3, 224, 224)

    stack = np.load("calibration.npy")
    names = [
        json.loads(line)["name"] for line in Path("calibration.jsonl").read_text().splitlines()
    ]
    assert names == ["a.jpg", "b.jpg", "trip/c.jpg", "trip/gray.jpg"]
    assert stack.shape == (4, 3, 224, 224) and stack.dtype == "f2"
    large = np.array(Image.open("photos/b.jpg").resize((384, 256), Image.BILINEAR), "f4") / 255
    normal = (large[16:240, 80:304] - np.float32([0.485, 0.456, 0.406])) / np.float32(
        [0.229, 0.224, 0.225]
    )
    assert np.array_equal(stack[1], normal.astype("f2").transpose(2, 0, 1))
    assert np.load("clip.npy").shape == (2, 3, 224, 224)
    for path, name in ("small-shards/001.tar", "001cat.jpg"), ("webp.tar", "000cat.webp"):
        with tarfile.open(path) as shard:
            assert Image.open(shard.extractfile(name)).size == (72, 48)

    members = {}
    for path in "clean-0.tar", "clean-1.tar":
        with tarfile.open(path) as clean:
            members |= {name: clean.extractfile(name).read() for name in clean.getnames()}
    assert members.pop("a.txt") == b"a caption" and members.keys() == {"a.jpg", "b.jpg"}
    for image in (Image.open(io.BytesIO(member)) for member in members.values()):
        assert (image.format, image.mode, image.size) == ("JPEG", "RGB", (72, 48))

    tiles = [Image.open(path) for path in sorted(Path("terrain").iterdir())]
    corners = [(1000 + 64 * x, 5000 - 64 * y) for y in range(2) for x in range(3)]
    assert [tile.tag_v2[33922][3:5] for tile in tiles] == corners
    assert np.allclose([np.array(tile) for tile in tiles], 500)

    def slices(path):
        return np.array([np.array(page) for page in ImageSequence.Iterator(Image.open(path))])

    assert slices("even.tif").shape == (10, 8, 8) and slices("even.tif").dtype == "u2"
    assert np.array_equal(
        slices("even-cells.tif"), slices("cells.tif")[[0, 0, 1, 1, 1, 2, 2, 3, 3, 3]]
    )
    assert np.array_equal(pixels("joined.png"), pixels("mask.png"))

    labels = np.pad(pixels("masks/a.png")[1::2, 1::2], [(8, 8), (0, 0)], constant_values=255)
    assert np.array_equal(pixels("small/masks/a.png"), labels)
    assert np.array_equal(pixels("small/images/a.png").any(axis=2), labels != 255)

    for name in "aligned.png", "rough.png":
        assert np.array_equal(pixels(name)[:-2, :-4], pixels("before.png")[:-2, :-4]), name
    assert (
        np.array_equal(pixels("map.png")[:-2, :-4], np.zeros((62, 92, 3)))
        and pixels("map.png").any()
    )


def test_the_job_for_ci_passes_until_one_pixel_changes():
    run_examples(in_markdown(PIPELINES))
    [workflow] = code_blocks(PIPELINES, "yaml")
    job = ["bash", "-ec", "\n".join(re.findall(r"^ *- (.*)", workflow, re.M))]
    shutil.rmtree("build")
    subprocess.run(job, check=True)
    image = Image.open("tests/photos/b.png")
    image.putpixel((48, 32), tuple(level ^ 128 for level in image.getpixel((48, 32))))
    image.save("tests/photos/b.png")
    done = subprocess.run(job, capture_output=True, text=True)
    says = "halfpix: tests/photos/b.png: its digest differs.*1 matched, 1 failed"
    assert done.returncode == 1 and re.match(says, done.stderr, re.S)


def test_the_jobs_of_gnu_parallel_cover_every_input():
    run_examples(in_markdown(PIPELINES))
    lines = Path("all.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["ok"] * 4
    halfpix("preset imagenet -r photos --check all.jsonl")


def test_the_makefile_makes_each_thumbnail_and_again_only_when_its_photo_changes():
    [makefile] = code_blocks(PIPELINES, "make")
    Path("Makefile").write_text(makefile)
    subprocess.run(["make", "-j2"], check=True)
    assert sorted(path.name for path in Path("small").iterdir()) == ["a.jpg", "b.jpg"]
    os.utime("small/b.jpg", (1, 1))
    done = printed("make", "--no-print-directory")
    assert re.fullmatch(r"halfpix resize .* photos/b\.jpg -o small/\n", done)
