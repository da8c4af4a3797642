"""Which files a batch takes, and that its outputs never meet."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from datasets import (
    column,
    contents,
    damaged,
    encoded,
    names,
    samples,
    tar,
    write,
)
from PIL import Image
from steps import levels, run


def test_a_directory_gives_every_format_by_name_or_by_content():
    for name, data in {
        "a.png": encoded(),
        "b.webp": encoded("WebP"),
        "c": encoded("BMP"),
        "d.scan": encoded("TIFF"),
        "e.txt": b"P1 1 1 1",
        "f.bin": b"\xff\x0a",
    }.items():
        write(f"in/{name}", data)
    listed = run("convert-fp32 -n in -o out/", says="2 files are left out.*.txt or .bin\n")
    assert listed.split() == [b"out/a.npy", b"out/b.npy", b"out/c.npy", b"out/d.npy"]


def test_a_picture_that_is_known_but_not_read_fails_by_name_in_a_directory_and_in_a_shard():
    unread = {
        "1.jxl": (b"\xff\x0a" + bytes(50), "JPEG XL"),
        "2.x": (b"\0\0\0\x0cjP  \r\n\x87\n" + bytes(50), "JPEG 2000"),
        "3": (bytes(128) + b"DICM\2\0\0\0", "DICOM"),
        "4.nii.gz": (b"\x1f\x8b" + bytes(50), "NIfTI"),
        "5.NEF": (encoded("TIFF"), "raw photo"),
    }
    members = [("0.png", encoded()), *((name, data) for name, (data, _) in unread.items())]
    write("a.tar", tar([*members, ("5.txt", b"")]))
    for name, data in members:
        write(f"in/{name}", data)
    says = "\n.*".join(f"{name}: the file is .*{kind}.*" for name, (_, kind) in unread.items())
    run("flip in -o out/", says=says, status=1), run("flip a.tar -o o.tar", says=says, status=1)
    assert list(contents("out")) == names("o.tar") == ["0.png"]


def test_a_list_that_is_no_plain_list_of_paths_gets_the_cause():
    write("in/a.png", encoded()), write("in/b,c.png", encoded())
    for text, says in [
        (b'"in/a.png"', "quotes"),
        (b"in\\a.png", "backslash"),
        (b"path,label\nin/a.png,3", "row of a table"),
        (b"path\nin/a.png", "header"),
        (b"# cats\nin/a.png", "no comments"),
        (b"file:///in/a.png", "URL is not fetched"),
        (b"in/z.png", "No such file"),
    ]:
        run("flip --files-from - -o out/", text, says, 1)
    run("flip --files-from - -o out/", b"in/b,c.png")


def test_a_run_never_replaces_a_file_that_it_has_written():
    png, jpeg = encoded(), encoded("JPEG")
    write("f.a", png + jpeg), write("f.b", jpeg + jpeg)
    run(
        "flip --frames f.a f.b -o frames/ -j 1",
        says="f-000001.jpg: this is also another input's output",
        status=1,
    )
    assert Path("frames/f-000001.jpg").read_bytes() == run("flip - -f jpeg -o -", jpeg)
    for i in range(20):
        write(f"in/a{i}.png", encoded()), write(f"in/b{i}.png", encoded())
    for options in "-j 1", "-j 8", "-j 8 --skip-existing", "-j 8 --force":
        shutil.rmtree("out", ignore_errors=True), Path("out").mkdir()
        for i in range(20):  # two names for one file, as where letter case is ignored
            Path(f"out/b{i}.png").symlink_to(f"a{i}.png")
        for _ in range(2):
            run(f"flip in -o out/ {options} -q", says="20 failed", status=1)
    write("top/in/a.png", png), write("top/in/in/a.png", encoded())
    run("flip -r top/in -o top --force", says="would replace another input", status=1)
    assert Path("top/in/a.png").read_bytes() == png


def test_info_header_lists_directories_lists_and_shards_without_decoding():
    (turned := Image.Exif())[274] = 6
    (
        write("in/a.png", damaged(encoded())),
        write("in/d/b.jpg", encoded("JPEG", exif=turned)),
        write("in/s.tar", tar(samples(1))),
    )
    lines = [json.loads(line) for line in run("info --header --json -r in -j 3").splitlines()]
    assert lines[0] == {
        "file": "in/a.png",
        "format": "png",
        "shape": [3, 12, 16],
        "dtype": "uint8",
        "orientation": 1,
        "profile": None,
    }
    assert [(line["shape"], line.get("member")) for line in lines[1:]] == [
        ([3, 16, 12], None),
        ([3, 12, 16], "0000.jpg"),
    ]
    assert b"12x16 pixels" in run("info --header --files-from - -0", b"in/d/b.jpg\0")
    run("info in/a.png", says="corrupt", status=1)


def test_info_shows_the_pages_of_a_file_and_the_digest_of_their_manifest():
    pages = [Image.fromarray(levels(5, 7, 3)) for _ in range(3)]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:], tiffinfo={42113: "7"})
    run("flip a.tif -o b.tif --manifest m.jsonl")
    for found in run("info --json b.tif"), run("info --json -", Path("b.tif").read_bytes()):
        assert [json.loads(found)[key] for key in ("pictures", "nodata", "digest")] == [
            3,
            7,
            *column("digest"),
        ]
    assert column("pictures") == [3]
    run("flip a.tif --check m.jsonl")
    pages[0].save("b.tif")
    for says in "a.tif -> b.tif", "skipped":
        run("flip a.tif -o b.tif --skip-existing -v", says=says)


def test_a_file_that_gets_the_inode_of_a_replaced_input_is_not_taken_for_it():
    """A shard that works in place frees inodes, and the next new file gets one of them."""
    write("a.png", encoded()), write("b.png", encoded()), Path("out").mkdir(), os.mkfifo("c.png")

    def replace_b_while_the_run_waits():
        with Path("c.png").open("wb") as pipe:
            pipe.write(slow[:-100])  # more than the pipe holds, so the run has started
            Path("b.png").rename("out/a.png"), write("b.png", encoded())
            pipe.write(slow[-100:])

    slow = encoded("PNG", 700, 700)
    threading.Thread(target=replace_b_while_the_run_waits, daemon=True).start()
    run("flip --force -j 1 c.png a.png b.png -o out/")
    assert sorted(contents("out")) == ["a.png", "b.png", "c.png"]


def test_no_output_replaces_the_manifest():
    write("in/a.png", encoded()), write("in/b.png", encoded())
    run("flip in -o out/ --manifest out/a.png", says="a.png: this is also the manifest", status=1)
    assert column("status", "out/a.png") == ["failed", "ok"]


@pytest.mark.parametrize(
    "command",
    [
        "resize --scale 0.5 -o . --force --skip-existing --manifest ../{folder}{shard}.jsonl",
        "convert-fp16 -o .",
        "flip -o sub/out/",
        "tile --size 8x6 --split -o .",
        "flip --frames -o . --skip-existing",
    ],
)
def test_shards_side_by_side_in_one_folder_give_the_files_of_one_run(command):
    for i in range(60):
        write(
            f"one/{'sub/' * (i % 2)}{i}.{('png', 'bmp')[i % 3 // 2]}",
            encoded(("PNG", "BMP")[i % 3 // 2]),
        )
    shutil.copytree("one", "many")

    def start(folder, shard, shards):
        words = f"halfpix {command} -r . -j 2 --shard {shard}/{shards}"
        return subprocess.Popen(words.format(folder=folder, shard=shard).split(), cwd=folder)

    assert start("one", 0, 1).wait() == 0
    for _ in range(2):
        assert [each.wait() for each in [start("many", i, 6) for i in range(6)]] == [0] * 6
        assert contents("many") == contents("one")


def test_an_archive_and_a_picture_with_one_stem_go_into_one_archive():
    write("a.tar", tar(samples(1))), write("a.jpg", encoded("JPEG"))
    run("flip a.tar a.jpg -f png -o o.tar")
    assert names("o.tar") == ["0000.cls", "0000.png", "0000.txt", "a.png"]
