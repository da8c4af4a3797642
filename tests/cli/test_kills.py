"""Kills batches at random points, damages what they leave, changes their options and inputs, and
resumes them. Each must end with the files and the manifest of one clean run of its last command.

The choices are seeded. Where a kill lands also depends on the machine, and must not matter.
"""

import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from datasets import contents, encoded, samples, tar, write

ROUNDS, KILLS = 3, 4
MANIFEST = "--manifest m.jsonl"
# Without a manifest only another shape is noticed, and a replaced input takes no other steps.
SIZES = ["resize --size 40x30", "resize --size 30x40"]
STEPS = [*SIZES, "resize --size 40x30 --mode area"]
TILES = [
    "tile --size 48x48 --split",
    "tile --size 96x48 --split",
    "flip then tile --size 48x48 --split",
]
KINDS = {
    "files": (STEPS, f"-o out/ {MANIFEST}"),
    "no manifest": (SIZES, "-o out/"),
    "in place": (["resize --scale 0.5"], f"-o in/ --force {MANIFEST}"),
    "beside": (STEPS, f"-f npy -o in/ {MANIFEST}"),
    "stack": (STEPS, f"--stack --skip-failed -o out/all.npy {MANIFEST}"),
    "split": (TILES, f"-o out/ {MANIFEST}"),
    "split beside": (TILES, f"-o in/ {MANIFEST}"),
    "frames": (STEPS, f"--frames -o out/ {MANIFEST}"),
    "frames beside": (STEPS, f"--frames -o in/ {MANIFEST}"),
    "shards": (STEPS, f"-o out/ {MANIFEST}"),
    "into a shard": (STEPS, f"-o out/all.tar {MANIFEST}"),
}


class Batch:
    """Its inputs are in clean/in, and again in work/in, where it is killed."""

    def __init__(self, kind):
        self.kind, self.rng = kind, random.Random(kind)
        self.steps = KINDS[kind][0][0]
        for number in range(10):
            self.make_input(number)
        write("clean/in/07-bad.png", b"junk")
        Path("clean/out").mkdir()

    def make_input(self, number):
        """The first is large, so that the others finish ahead of their turn."""
        kind, extension = ("JPEG", "jpg") if number % 2 else ("PNG", "png")
        count = self.rng.randint(1, 4)
        if self.kind == "shards":
            extension, data = "tar", tar(samples(count))
        elif self.kind.startswith("frames"):
            data = b"".join(encoded(kind, 96, 64) for _ in range(count))
        else:
            data = encoded(kind, 96, 48 * count if number else 960)
        name = Path("in", "sub" * (number > 6), f"{number:02}.{extension}")
        write("clean" / name, data)
        return name

    def run(self, folder, seconds=None):
        """Returns whether a signal ended it."""
        command = f"halfpix {self.steps} -r in -q -j 3 --skip-existing {KINDS[self.kind][1]}"
        with subprocess.Popen(command.split(), cwd=folder, stderr=subprocess.PIPE) as process:
            if seconds is not None:
                time.sleep(seconds)
                process.send_signal(
                    self.rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM])
                )
            said = process.stderr.read()
        assert process.returncode < 0 or (process.returncode == 1 and b" 1 failed" in said), said
        return process.returncode < 0

    def change(self):
        self.steps = self.rng.choice(KINDS[self.kind][0])
        if self.kind != "in place" and self.rng.random() < 0.6:
            time.sleep(0.02)  # a file's time is no finer than the kernel's tick
            name = self.make_input(self.rng.randrange(10))
            shutil.copy2("clean" / name, "work" / name)

    def spoil(self, path, only_cut):
        data = path.read_bytes()
        at = self.rng.randrange(len(data) + 1)
        ways = [data[:at], b"", bytes(len(data))]
        if not only_cut:
            ways += [data[:at] + bytes(len(data) - at), data[:at] + b"changed" + data[at + 7 :]]
        if (spoilt := self.rng.choice(ways)) != data:
            path.write_bytes(spoilt)

    def damage(self):
        manifest, rng = Path("work/m.jsonl"), self.rng
        if self.kind == "in place":
            # Files and lines are synced, so a power cut only undoes a rename or adds half a line.
            for name in rng.sample(sorted(contents("clean")), 2):
                shutil.copy(Path("clean", name), Path("work", name))
            if manifest.exists() and manifest.read_bytes().endswith(b"\n"):
                with manifest.open("ab") as file:
                    file.write(rng.choice([b"", b'{"version":1,"na', bytes(300)]))
            return
        outputs = sorted(Path("work").glob("out/**/[!.]*.*"))
        for path in rng.sample(outputs, min(len(outputs), rng.randrange(4))):
            if rng.random() < 0.2:
                path.unlink()
            else:
                self.spoil(path, only_cut=self.kind == "no manifest")
        # Only its line shows that a file among the inputs, or one no longer wanted, is an output.
        if (
            manifest.exists()
            and not self.kind.startswith(("split", "frames", "beside"))
            and rng.random() < 0.4
        ):
            self.spoil(manifest, only_cut=True)


def start_afresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("clean", folder)


def outcome(folder):
    files = contents(folder)
    if "m.jsonl" in files:
        files["m.jsonl"] = files["m.jsonl"].replace(b'"skipped"', b'"ok"')
    return files


@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_ends_as_one_clean_run_of_its_last_command(kind):
    batch, killed = Batch(kind), 0
    start_afresh("once")
    began = time.monotonic()
    batch.run("once")
    duration = time.monotonic() - began
    number = 0
    while (number := number + 1) <= ROUNDS or not killed:
        start_afresh("work")
        for kill in range(KILLS):
            landed = batch.run("work", batch.rng.random() * duration / (1 + kill % 2))
            killed += landed
            duration *= 1.1 if landed else 0.7  # the first run may have been held up
            batch.damage()
            batch.change()
        batch.run("work")
        start_afresh("once")
        batch.run("once")
        got, wanted = outcome("work"), outcome("once")
        wrong = [name for name in wanted | got if wanted.get(name) != got.get(name)]
        assert not wrong, (number, wrong)
