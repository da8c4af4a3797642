"""Many pictures in one input: a WebDataset shard, and the frames of a video in a pipe."""

import io
import shlex
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

from . import photos, process
from .agreement import check_images
from .batches import measure_in_turns
from .process import Argv
from .program import Program
from .results import HALFPIX, PILLOW, Ratio, Results

MEMBERS, FRAMES = 5000, 500
SHORT, QUALITY = "256", "90"
FFMPEG = "FFmpeg"
SCALER = (
    "ffmpeg -v error -f image2pipe -c:v ppm -i - -vf scale=1280:720:flags=bicubic "
    "-f image2pipe -c:v ppm -"
)
LEAST_PSNR = 35


def _write_shard(path: Path, pictures: list[Path], count: int) -> Path:
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for number in range(count):
            archive.add(pictures[number % len(pictures)], f"{number:06}.jpg")
            label = tarfile.TarInfo(f"{number:06}.cls")
            label.size = 3
            archive.addfile(label, io.BytesIO(b"%03d" % (number % 1000)))
    return path


def _first_picture(shard: Path) -> Path:
    with tarfile.open(shard) as archive:
        file = archive.extractfile("000000.jpg")
        shard.with_suffix(".jpg").write_bytes(file.read() if file else b"")
    return shard.with_suffix(".jpg")


def _compete(
    case: str, commands: dict[str, Argv], out: Path, rounds: int, results: Results, least: float
) -> None:
    """The commands are halfpix, its peer, and halfpix on a tenth of the pictures."""
    ours, theirs, tenth = measure_in_turns(case, commands, out, rounds, results)
    results.ratios += [
        Ratio(case, f"speed against {theirs.program}", theirs.ms / ours.ms, least),
        Ratio(case, "time against a tenth of the pictures", ours.ms / tenth.ms, 11, True),
    ]


def _shard(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    scratch, out = program.scratch, program.scratch / "shard-out"
    pictures = sorted(photos.snapshots(photo, (500, 375), 40).iterdir())
    many, few = (
        _write_shard(scratch / f"{count}.tar", pictures, count)
        for count in (MEMBERS, MEMBERS // 10)
    )

    def halfpix(source: Path, target: Path) -> Argv:
        resize = ("resize", "--short", SHORT, "--mode", "bicubic", "--quality", QUALITY)
        return [program.path, *resize, source, "-o", target]

    def pillow(source: Path, target: Path) -> Argv:
        peer = f"{__package__}.shard_peer"
        return [sys.executable, "-s", "-m", peer, source, target, SHORT, QUALITY]

    ours, theirs = scratch / "ours.tar", scratch / "theirs.tar"
    process.run(halfpix(few, ours))
    process.run(pillow(few, theirs))
    check_images(PILLOW, _first_picture(ours), _first_picture(theirs), LEAST_PSNR)
    commands = {
        HALFPIX: halfpix(many, out / "a.tar"),
        PILLOW: pillow(many, out / "a.tar"),
        f"{HALFPIX}, {MEMBERS // 10} images": halfpix(few, out / "a.tar"),
    }
    _compete(case, commands, out, rounds, results, 2)


def _frames(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    frame, scratch = photos.reduced(photo, (1920, 1080), "ppm"), program.scratch
    halfpix = shlex.join([str(program.path), "resize", "--size", "1280x720", "--mode", "bicubic"])
    halfpix += " --frames - -o -"

    def pipe(scaler: str, count: int, target: Path = Path("/dev/null")) -> Argv:
        line = f'cat "${{@:2}}" | {scaler} | cat >"$1"'
        return ["bash", "-o", "pipefail", "-c", line, "bash", target, *[frame] * count]

    ours, theirs = scratch / "ours.ppm", scratch / "theirs.ppm"
    process.run(pipe(halfpix, 1, ours))
    process.run(pipe(SCALER, 1, theirs))
    check_images(FFMPEG, ours, theirs, LEAST_PSNR)
    commands = {
        HALFPIX: pipe(halfpix, FRAMES),
        FFMPEG: pipe(SCALER, FRAMES),
        f"{HALFPIX}, {FRAMES // 10} frames": pipe(halfpix, FRAMES // 10),
    }
    _compete(case, commands, scratch / "frames-out", rounds, results, 1)


# They take what those of batches.py take.
CONTAINER_CASES: dict[str, Callable[[str, Path, Program, int, Results], None]] = {
    "shard": _shard,
    "frames": _frames,
}
