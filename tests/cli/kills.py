"""Kills a batch at random points, damages what it leaves, and resumes it. The argument is the kind.

The choices are seeded. Where a kill lands also depends on the machine, and must not matter.
"""

import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

ROUNDS, KILLS = 6, 4
KIND = sys.argv[1]
OPTIONS = {
    "manifest": "--scale 0.5 -o out/ --manifest m.jsonl",
    "bare": "--scale 0.5 -o out/",
    "in-place": "--scale 0.5 -o in/ --force --manifest m.jsonl",
    "stack": "--size 40x30 --stack --skip-failed -o out/all.npy --manifest m.jsonl",
}
COMMAND = f"halfpix resize -r in -q -j 3 --skip-existing {OPTIONS[KIND]}".split()
WORK = Path("work")
rng = random.Random(KIND)


def make_inputs():
    """The first is large, so that the others finish ahead of their turn."""
    noise = np.random.default_rng(0)
    Path("start/in/sub").mkdir(parents=True)
    Path("start/out").mkdir()
    for i in range(24):
        pixels = noise.integers(0, 256, (600, 600, 3) if i == 0 else (96, 128, 3), np.uint8)
        path = Path("start/in", "sub" * (i > 15), f"{i:02}.{('png', 'jpg', 'npy')[i % 3]}")
        if path.suffix == ".npy":
            np.save(path, pixels.transpose(2, 0, 1).astype("f4"))
        else:
            Image.fromarray(pixels).save(path)
    Path("start/in/07-bad.png").write_text("junk")


def start_afresh():
    shutil.rmtree(WORK, ignore_errors=True)
    shutil.copytree("start", WORK)


def run(seconds=None):
    """Returns whether a signal ended it."""
    with subprocess.Popen(COMMAND, cwd=WORK, stderr=subprocess.DEVNULL) as process:
        if seconds is not None:
            time.sleep(seconds)
            process.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
    assert process.returncode in (1, -signal.SIGKILL, -signal.SIGTERM), process.returncode
    return process.returncode < 0


def contents():
    files = {path: path.read_bytes() for path in WORK.rglob("*") if path.is_file()}
    if KIND != "bare":
        files[WORK / "m.jsonl"] = files[WORK / "m.jsonl"].replace(b'"skipped"', b'"ok"')
    return files


def spoil(path, only_cut):
    data = path.read_bytes()
    at = rng.randrange(len(data) + 1)
    ways = [data[:at], b"", bytes(len(data))]
    if not only_cut:
        ways += [data[:at] + bytes(len(data) - at), data[:at] + b"changed" + data[at + 7 :]]
    path.write_bytes(rng.choice(ways))


def damage():
    manifest = WORK / "m.jsonl"
    if KIND == "in-place":
        # Contents and lines are synced, so a power cut can only undo a rename or add half a line.
        for original in rng.sample(sorted(Path("start/in").rglob("*.*")), 2):
            shutil.copy(original, WORK / original.relative_to("start"))
        if manifest.exists() and manifest.read_bytes().endswith(b"\n"):
            with manifest.open("ab") as file:
                file.write(rng.choice([b"", b'{"version":1,"na', bytes(300)]))
        return
    outputs = sorted(WORK.glob("out/**/[!.]*.*"))
    for path in rng.sample(outputs, min(len(outputs), rng.randrange(4))):
        if rng.random() < 0.2:
            path.unlink()
        else:
            spoil(path, only_cut=KIND == "bare")
    if manifest.exists() and rng.random() < 0.4:
        spoil(manifest, only_cut=True)


make_inputs()
start_afresh()
began = time.monotonic()
run()
duration = time.monotonic() - began
wanted = contents()
killed = 0
for number in range(ROUNDS):
    start_afresh()
    for kill in range(KILLS):
        killed += run(rng.random() * duration / (1 + kill % 2))
        damage()
    run()
    got = contents()
    wrong = [path for path in wanted | got if wanted.get(path) != got.get(path)]
    assert not wrong, (number, wrong)
assert killed
