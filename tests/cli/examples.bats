#!/usr/bin/env bats
# Runs every example of the manual, the help, the README and docs/pipelines.md.
#
# What counts as an example:
# - In man/*: a `.Bd -literal` display or a `.Dl` line. It is a bash script that must succeed (-e,
#   -o pipefail), so it holds no prompt and no output. Write a backslash as \e and an apostrophe as
#   \(aq. A display that cannot run here, for want of a GPU say, follows a line
#   `.\" not run: REASON`.
# - In the help: the lines after "Example:".
# - In Markdown: a ```sh block, unless it runs the project's scripts or Makefile, which have tests
#   of their own. Slurm is the stand-in of mock_slurm.py.
#
# A page's examples run in their order in a fresh folder, so one may use what an earlier one
# wrote. The inputs there are those of example_inputs.py: add any that a new example names.
load common
load slurm

setup_file() {
  py "$(<"$BATS_TEST_DIRNAME/example_inputs.py")" "$BATS_FILE_TMPDIR/inputs"
}

# run_examples KIND FILE: leaves the shell in the folder where they ran.
run_examples() {
  local script
  script=$(py "$(<"$BATS_TEST_DIRNAME/example_scripts.py")" "$1" "$2")
  cd "$(mktemp -d -p "$BATS_TEST_TMPDIR")" || return
  cp -R "$BATS_FILE_TMPDIR/inputs/." .
  mock_slurm
  echo "== $2"
  [[ $script == *halfpix* || $2 == *formats.7 || $2 == *halfpix.3 ]]
  bash -eux -o pipefail -c "$script" </dev/null >/dev/null
}

# The block in that language of docs/pipelines.md.
pipelines_block() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$ROOT/docs/pipelines.md" | sed '1d;$d'
}

@test "the examples of the help run" {
  for topic in "" $(help_topics); do
    halfpix help ${topic:+"$topic"} >"help-$topic"
    run_examples help "help-$topic"
  done
}

@test "the examples of the man pages run" {
  for page in "$ROOT"/man/*.[1-9]; do
    run_examples man "$page"
  done
}

@test "the examples of the README run" {
  run_examples markdown "$ROOT/README.md"
}

@test "the tasks give what their page says" {
  run_examples man "$ROOT/man/halfpix-tasks.7"
  py '
import json, tarfile
from pathlib import Path
from PIL import Image, ImageSequence

def pixels(path):
    return np.array(Image.open(path), int)

small = {str(p.relative_to("thumbnails")): Image.open(p) for p in Path("thumbnails").rglob("*.*")}
sizes = [(213, 320), (213, 320), (320, 213), (96, 64)]
assert [small[name].size for name in sorted(small)] == sizes
for name, image in small.items():
    assert not image.getexif()
    assert Image.open(f"squares/{name}").size == (48, 48)
assert Image.open("previews/IMG_3.jpg").size == (96, 64)
assert np.load("pixels.npy").shape == (1, 3, 224, 224)

stack = np.load("calibration.npy")
names = [json.loads(line)["name"] for line in open("calibration.jsonl")]
assert names == ["a.jpg", "b.jpg", "trip/c.jpg", "trip/gray.jpg"]
assert stack.shape == (4, 3, 224, 224) and stack.dtype == "f2"
large = np.array(Image.open("photos/b.jpg").resize((384, 256), Image.BILINEAR), "f4") / 255
normal = (large[16:240, 80:304] - np.float32([0.485, 0.456, 0.406])) / np.float32([0.229, 0.224, 0.225])
assert np.array_equal(stack[1], normal.astype("f2").transpose(2, 0, 1))
assert np.load("own.npy").shape == (4, 3, 96, 96)
assert np.load("clip.npy").shape == (2, 3, 224, 224)
for path, name in ("small-shards/001.tar", "001cat.jpg"), ("webp.tar", "000cat.webp"):
    assert Image.open(tarfile.open(path).extractfile(name)).size == (72, 48)

clean = tarfile.open("clean-00.tar")
assert clean.getnames() == ["scraped/a.txt", "scraped/a.jpg", "scraped/b.jpg"]
for image in (Image.open(clean.extractfile(f"scraped/{stem}.jpg")) for stem in "ab"):
    assert (image.format, image.mode, image.size) == ("JPEG", "RGB", (72, 48))

def slices(path):
    return np.array([np.array(page) for page in ImageSequence.Iterator(Image.open(path))])

assert slices("even.tif").shape == (10, 8, 8) and slices("even.tif").dtype == "u2"
assert np.array_equal(slices("even-cells.tif"), slices("cells.tif")[[0, 0, 1, 1, 1, 2, 2, 3, 3, 3]])
assert np.array_equal(pixels("joined.png"), pixels("mask.png"))

labels = np.pad(pixels("masks/a.png")[1::2, 1::2], [(8, 8), (0, 0)], constant_values=255)
assert np.array_equal(pixels("small/masks/a.png"), labels)
assert np.array_equal(pixels("small/images/a.png").any(axis=2), labels != 255)

for name in "aligned.png", "rough.png":
    assert np.array_equal(pixels(name)[:-2, :-4], pixels("before.png")[:-2, :-4]), name
assert np.array_equal(pixels("map.png")[:-2, :-4], np.zeros((62, 92, 3))) and pixels("map.png").any()'
}

@test "the job for CI passes, until one pixel changes" {
  run_examples markdown "$ROOT/docs/pipelines.md"
  job=$(pipelines_block yaml | sed -n 's/^ *- //p')
  rm -r build
  bash -ec "$job"
  py 'from PIL import Image
image = Image.open("tests/photos/b.png")
image.putpixel((48, 32), tuple(level ^ 128 for level in image.getpixel((48, 32))))
image.save("tests/photos/b.png")'
  fails 1 '^halfpix: tests/photos/b.png: its digest differs.*1 matched, 1 failed' bash -ec "$job"
}

@test "the jobs of GNU parallel cover every input" {
  run_examples markdown "$ROOT/docs/pipelines.md"
  [[ $(jq -r .status all.jsonl | xargs) == 'ok ok ok ok' ]]
  halfpix preset imagenet -r photos --check all.jsonl
}

@test "the Makefile makes each thumbnail, and again only when its photo changes" {
  cp -R "$BATS_FILE_TMPDIR/inputs/photos" .
  pipelines_block make >Makefile
  MAKEFLAGS='' make -j2
  [[ $(echo small/*) == 'small/a.jpg small/b.jpg' ]]
  touch -d yesterday small/b.jpg
  [[ $(MAKEFLAGS='' make --no-print-directory) == 'halfpix resize '*' photos/b.jpg -o small/' ]]
}
