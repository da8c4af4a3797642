"""Whole jobs, against decoders that do nothing else with the same files."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import simplejpeg

from . import commands, imagenet, photos, process
from .agreement import check_images, check_tensors
from .arrays import Array
from .command_cases import Contest, Rival
from .peers import torchvision
from .process import Argv
from .program import Program
from .results import (
    DJPEG,
    HALFPIX,
    OPENCV_DECODER,
    SIMPLEJPEG,
    TORCHVISION_PILLOW,
    CommandRow,
    Ratio,
    Results,
)
from .timing import take_turns, turn_of

CHECKED_JPEGS = 8
PNGS = 16

# What a peer does with each file's bytes, and halfpix's least speed against that.
Peers = dict[str, tuple[Callable[[bytearray], object], float]]


def _check_decoder(peer: str, program: Program, source: Path, theirs: Array) -> None:
    ours = program.result(["pad", "--pad", "0", "--depth", "8", "--layout", "hwc", source])
    check_tensors(peer, ours, theirs, 0, 0)


def _to_tensors(
    case: str, sources: list[Path], peers: Peers, program: Program, rounds: int, results: Results
) -> None:
    """All on one thread. halfpix reads the files and writes to a pipe; the peers do neither."""
    halfpix: Argv = [program.path, *imagenet.CHAIN, *sources, "--stack", "-o", "-", "-j", "1"]
    argv: Argv = ["bash", "-o", "pipefail", "-c", '"$@" | cat >/dev/null', "bash", *halfpix]
    files = [bytearray(source.read_bytes()) for source in sources]

    def one_pass(work: Callable[[bytearray], object]) -> None:
        for file in files:
            work(file)

    turns = {HALFPIX: turn_of(partial(process.run, argv))}
    turns |= {peer: turn_of(partial(one_pass, work)) for peer, (work, _) in peers.items()}
    ms = take_turns(turns, rounds)
    results.commands += [CommandRow(case, name, time) for name, time in ms.items()]
    for peer, (_, least) in peers.items():
        results.ratios.append(Ratio(case, f"speed against {peer}", ms[peer] / ms[HALFPIX], least))


def _jpegs(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    sources = sorted(photos.snapshots(photo, (500, 375), 0).iterdir())
    buffer = bytearray(500 * 375 * 3)
    decode = partial(simplejpeg.decode_jpeg, fastdct=False, fastupsample=False, buffer=buffer)

    def to_tensor(file: bytearray) -> Array:
        return np.asarray(torchvision.with_pillow(file).half())

    for source in sources[:CHECKED_JPEGS]:
        file = bytearray(source.read_bytes())
        _check_decoder(SIMPLEJPEG, program, source, decode(file))
        ours = program.result([*imagenet.CHAIN, source])
        imagenet.check(TORCHVISION_PILLOW, ours, to_tensor(file))
    peers: Peers = {SIMPLEJPEG: (decode, 1.05), TORCHVISION_PILLOW: (to_tensor, 4)}
    _to_tensors(case, sources, peers, program, rounds, results)


def _pngs(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    source = photos.reduced(photo, (1920, 1080), "png")

    def decode(file: bytearray) -> Array:
        return np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR_RGB))

    _check_decoder(OPENCV_DECODER, program, source, decode(bytearray(source.read_bytes())))
    _to_tensors(case, [source] * PNGS, {OPENCV_DECODER: (decode, 2)}, program, rounds, results)


def _restarts(case: str, photo: Path, program: Program, rounds: int, results: Results) -> None:
    source = photos.with_restart_markers(photo)
    decoded, ours, theirs = (
        program.scratch / f"{name}.ppm" for name in ("whole", "ours", "theirs")
    )
    resize: Argv = ["resize", "--size", "256x", "-j", "2"]
    process.run(["djpeg", "-outfile", decoded, source])
    for picture, result in (source, ours), (decoded, theirs):
        process.run([program.path, *resize, picture, "-o", result])
    decoded.unlink()
    check_images(DJPEG, ours, theirs, np.inf)
    djpeg = Rival(DJPEG, ["djpeg", "-outfile", os.devnull, source], None, least_speedup=1.25)
    contest = Contest([*resize, source], "jpg", np.inf, (djpeg,))
    commands.measure(case, contest, program, rounds, results)


# They take what those of batches.py take.
DECODER_CASES: dict[str, Callable[[str, Path, Program, int, Results], None]] = {
    "photo-restarts": _restarts,
    "jpeg-tensors": _jpegs,
    "png-tensors": _pngs,
}
