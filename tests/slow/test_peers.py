"""Shards against the webdataset package, and frames against ffmpeg. It installs both."""

import importlib
import re
import subprocess
import venv
from pathlib import Path

import pytest
from commands import ROOT
from example_scripts import roff_text
from steps import photo, planes, run, same

VIDEO = "ffmpeg -v error -f lavfi -i testsrc=size=320x240:rate=25:duration=2"


def shell(script):
    return subprocess.check_output(["bash", "-e", "-o", "pipefail", "-c", script], input=b"")


@pytest.fixture(scope="module", autouse=True)
def _packages():
    subprocess.run([ROOT / "scripts/install-packages", "ffmpeg", "python3-venv"], check=True)


@pytest.fixture
def webdataset(monkeypatch):
    folder = ROOT / "build/webdataset-venv"
    if not (folder / "installed").exists():
        venv.create(folder, system_site_packages=True, clear=True, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "webdataset==1.0.2"], check=True)
        (folder / "installed").touch()
    monkeypatch.syspath_prepend(next(folder.glob("lib/*/site-packages")))
    return importlib.import_module("webdataset")


def test_webdataset_reads_what_becomes_of_its_own_shard_without_the_sample_that_failed(webdataset):
    pictures = [photo(f"{i}.png", 16, 12) for i in range(20)]
    Path("7.png").write_bytes(b"junk")
    with webdataset.TarWriter("in.tar") as writer:
        for i in range(20):
            picture = Path(f"{i}.png").read_bytes()
            writer.write({"__key__": f"é/{i}", "png": picture, "cls": i, "json": {"n": i}})
    for options, key in ("", "png"), ("-f npy", "npy"):
        run(f"flip in.tar {options} -o out.tar", says="7.png", status=1)
        got = list(webdataset.WebDataset("out.tar", shardshuffle=False).decode("rgb8"))
        assert [sample["cls"] for sample in got] == [i for i in range(20) if i != 7]
        for sample in got:
            i = sample["cls"]
            assert sample["__key__"] == f"é/{i}" and sample["json"] == {"n": i}
            same(
                planes(sample[key]) if key == "png" else sample[key], planes(pictures[i])[..., ::-1]
            )


def test_ffmpeg_feeds_and_takes_frames_as_ppm_png_and_jpeg():
    def through(command, codec, pixels):
        return shell(
            f"{VIDEO} -f image2pipe -c:v {codec} - | halfpix {command} --frames - -o - |"
            f"ffmpeg -v error -f image2pipe -c:v {codec} -i - -f rawvideo -pix_fmt {pixels} -"
        )

    wanted = shell(f"{VIDEO} -vf hflip -f rawvideo -pix_fmt rgb24 -")
    for codec in "ppm", "png":
        assert through("flip", codec, "rgb24") == wanted
    assert len(through("resize --scale 0.5 -f jpeg", "mjpeg", "gray")) == 50 * 160 * 120


def test_the_manuals_video_comes_out_square_with_every_frame():
    shell(f"{VIDEO} clip.mp4")
    tasks = (ROOT / "man/halfpix-tasks.7").read_text()
    shell(roff_text(re.search(r"^ffmpeg -i clip.*?square\.mp4$", tasks, re.M | re.S)[0]))
    probe = "ffprobe -v error -show_entries stream=width,height,nb_frames -of csv=p=0 square.mp4"
    assert shell(probe) == b"64,64,50\n"
