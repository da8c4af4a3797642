"""--frames and --split."""

import json
import subprocess
from pathlib import Path

import numpy as np
import tifffile
from datasets import (
    column,
    decoded,
    encoded,
    listing,
    peak_megabytes,
    write,
)
from PIL import Image
from steps import levels, noise, npy, planes, rng, run, same, step


def test_each_frame_gives_what_it_would_alone_in_order_and_on_any_threads():
    thumbnail = b"Exif\0\0" + encoded("JPEG", 4, 4)
    frames = [
        encoded(),
        encoded(),
        encoded("JPEG", exif=thumbnail),
        encoded("JPEG", progressive=True),
        encoded("PPM"),
        encoded(width=40),
        encoded(mode="RGBA"),
        encoded(mode="L"),
        b"P2 2 2 9 1 2 3 4\n",
        b"P5 1 1 255 a",
        npy(noise(3, 9, 9)),
        encoded("JPEG", 300, 300, quality=100),
        encoded(),
    ]
    want = b"".join(run("resize --scale 2 - -o -", frame) for frame in frames)
    write("all", b"".join(frames))
    assert run("resize --scale 2 --frames all -o - -j 1") == want
    assert run("resize --scale 2 --frames all all -o - -j 4") == want * 2
    assert run("resize --scale 2 --frames - -o - -j 3", b"\0\0\0".join(frames) + b"\n") == want
    run("flip - -o -", frames[0] * 2, "another picture .* --frames")
    lone = encoded("BMP")
    assert run("flip --frames - -o -", lone) == run("flip - -o -", lone)
    run(
        "flip --frames - -f jpeg -o - -j 1",
        frames[6] * 2,
        "frame 0: .*no alpha.*\n.*frame 1: .*no alpha",
    )


def test_each_frame_is_answered_before_the_next_is_sent():
    frames = [
        encoded(),
        encoded("JPEG"),
        b"P5 1 1 255 a",
        npy(noise(4, 5)),
        encoded("PPM", 300, 200),
    ]
    for threads in "13":
        command = ["timeout", "60", "halfpix", "flip", "--frames", "-", "-o", "-", "-j", threads]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
            for frame in frames:
                want = run("flip - -o -", frame)
                worker.stdin.write(frame)
                worker.stdin.flush()
                assert worker.stdout.read(len(want)) == want
        assert worker.returncode == 0


def test_a_bad_frame_fails_alone_unless_its_end_cannot_be_found():
    png, jpeg = encoded(), encoded("JPEG")
    one = run("flip - -o -", png)
    flipped = png[:60] + bytes([png[60] ^ 1]) + png[61:]
    for data, good, says in [
        (png + flipped + png, 2, "frame 1: .*the PNG is corrupt"),
        (png + png[:-20], 1, "frame 1: .*truncated"),
        (png + jpeg[:-50], 1, "frame 1: .*truncated"),
        (png + b"junk" * 9 + png, 1, "frame 1 and any later ones are lost"),
        (png + b"P6 99999 99999 255 ", 1, "limit of 1 GiB"),
        (png + encoded("BMP"), 1, "cannot follow"),
        (b"", 0, "empty"),
    ]:
        assert run("flip --frames - -o -", data, says, 1) == one * good
    assert run("flip --frames - -o -", jpeg[:-50] + jpeg, "frame 0: .*truncated", 1) == run(
        "flip - -o -", jpeg
    )
    run(
        "flip --frames - -o /dev/full",
        png * 50,
        "^[^\n]*cannot write it[^\n]*\n[^\n]*1 failed[^\n]*\n$",
        1,
    )
    run("flip --frames - -o one.png", png, "--frames makes many pictures", 2)


def test_frames_go_to_a_stack_or_to_numbered_files_and_are_resumed_and_checked_one_by_one():
    frames = [encoded("JPEG") for _ in range(3)]
    write("clip.mjpeg", b"".join(frames))
    same(step("convert-fp32 --frames --stack clip.mjpeg"), np.stack([decoded(f) for f in frames]))
    resume = "flip --frames clip.mjpeg -o out/ --manifest m.jsonl --skip-existing"
    run(resume)
    assert column("name") == listing("out") == [f"clip-00000{i}.jpg" for i in range(3)]
    assert column("frame") == [0, 1, 2] and Path("out/clip-000002.jpg").read_bytes() == run(
        "flip - -f jpeg -o -", frames[2]
    )
    Path("out/clip-000001.jpg").unlink()
    assert run(f"{resume} -n") == b"out/clip-000001.jpg\n"
    run(resume)
    assert column("status") == ["skipped", "ok", "skipped"]
    run("flip --frames clip.mjpeg --check m.jsonl")
    run(
        "flip --vertical --frames clip.mjpeg --check m.jsonl",
        says="frame 2: its digest differs",
        status=1,
    )
    run("flip --frames - -f png -o piped/", frames[0])
    assert listing("piped") == ["stdin-000000.png"]
    write("clip.jpg", frames[0])
    run(
        "flip --frames clip.mjpeg clip.jpg -o out/", says="both write out/clip-000000.jpg", status=2
    )


def test_a_tiffs_pages_are_frames_but_its_smaller_copies_are_not():
    pages = [levels(5 + i, 7, 3) for i in range(4)]
    want = b"".join(npy(planes(page)) for page in pages)
    for options in {}, {"bigtiff": True, "byteorder": ">"}:
        with tifffile.TiffWriter("a.tif", **options) as file:
            for page in pages:
                file.write(page, compression="zlib", photometric="rgb")
                file.write(page[::2, ::2], subfiletype=1, photometric="rgb")
        data = Path("a.tif").read_bytes()
        assert (
            run("convert-fp32 --frames a.tif -o - -j 3")
            == want
            == run("convert-fp32 --frames - -o -", data)
        )
    run("flip a.tif -o a.png", says="more pages.*--frames")
    run("flip --frames - --stats", data[: len(data) // 2], "truncated", 1)
    with tifffile.TiffFile("a.tif") as file:
        first, link = file.pages[0].offset, file.pages.next_page_offset
    run(
        "flip --frames - --stats",
        data[:link] + first.to_bytes(8, "big") + data[link + 8 :],
        "circle",
        1,
    )


def test_frames_that_are_planned_once_keep_all_that_the_plan_decides():
    frames = [encoded(mode="RGBA") for _ in range(2)]
    for options in "-f exr", "-f png --background 1", "--keep-type -f npy":
        assert run(f"flip --frames - {options} -o - -j 1", b"".join(frames)) == b"".join(
            run(f"flip - {options} -o -", f) for f in frames
        )


def test_memory_does_not_follow_the_number_of_frames():
    frame = encoded("PPM", 320, 240)
    few, many = (peak_megabytes("flip --frames - -o - -j 2", frame * count) for count in (80, 400))
    assert many < few + 30


def test_split_writes_each_tile_with_its_own_line_and_transform():
    write("map.png", encoded(width=20, height=12, mode="RGBA"))
    whole = np.array(Image.open("map.png"))
    chain = "tile --size 8x8 --overlap 2 map.png --split"
    resume = f"{chain} -f png -o out/ --manifest m.jsonl --skip-existing -j 3"
    run(resume)
    corners = [(x, y) for y in (0, 4) for x in (0, 6, 12)]
    assert column("transform") == [[1, 1, -x, -y] for x, y in corners] and column("item") == [
        *range(6)
    ]
    for i, (x, y) in enumerate(corners):
        same(np.array(Image.open(f"out/map-{i:06}.png")), whole[y : y + 8, x : x + 8])
        assert (
            json.loads(run(f"info --json {column('output')[i]}"))["digest"] == column("digest")[i]
        )
    run(resume)
    assert column("status") == ["skipped"] * 6
    Path("out/map-000004.png").unlink()
    assert run(f"{resume} -n").split() == [f"out/map-{i:06}.png".encode() for i in range(6)]
    run(resume)
    assert column("status") == ["ok"] * 6 and len(listing("out")) == 6
    run(f"{chain} --check m.jsonl")
    run(
        f"flip then {chain} --check m.jsonl -j 1",
        says="^[^\n]*item 0: its digest differs[^\n]*\n$",
        status=1,
    )

    write("cut.jpg", encoded("JPEG", 64, 4000)[:-999])
    run(
        "tile --size 64x64 cut.jpg --split -o cut/ -j 1 --manifest m.jsonl",
        says="truncated",
        status=1,
    )
    assert listing("cut") == [] and column("name") == ["cut.jpg"]
    run(f"{chain} -o one.png", says="--split makes many files", status=2)
    run(f"{chain} --stack -o one.npy", says="no effect with --stack", status=2)


def test_split_gives_the_tiles_of_a_picture_in_every_format():
    inputs = [
        ("JPEG", "RGB"),
        ("JPEG", "L"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("WebP", "RGB"),
        ("TIFF", "RGB"),
        ("GIF", "L"),
        ("BMP", "RGB"),
    ]
    for i, (kind, mode) in enumerate(inputs):
        write("in", encoded(kind, 40, 24, mode))
        run(f"tile --size 20x12 in --split -f npy -o {i}/")
        same(
            np.stack([np.load(f"{i}/in-00000{item}.npy") for item in range(4)]),
            step("tile --size 20x12 in"),
        )


def test_split_takes_arrays_of_any_type_layout_and_rank_and_frames():
    labels = rng.integers(-(2**60), 2**60, (3, 2, 5, 7))
    for i, (array, options, items) in enumerate(
        [
            (x := noise(3, 2, 5, 7), "convert-fp16", x.astype("f2")),
            (x, "flip --layout hwc", x[..., ::-1].transpose(0, 2, 3, 1)),
            (x, "patchify --size 1", x.reshape(3, 2, 35).transpose(0, 2, 1)),
            (x[0], "convert-fp32", x[:1]),
            (v := noise(2, 1, 3, 5, 7), "convert-fp32", v[:, None]),
            (labels, "flip --keep-type", labels[..., ::-1]),
        ]
    ):
        write("x.npy", npy(array))
        run(f"{options} x.npy --split -o {i}/ --manifest m.jsonl")
        assert len(listing(str(i))) == len(items)
        for item, path in zip(items, column("output"), strict=False):
            same(np.load(path), item)
        run(f"{options} x.npy --split --check m.jsonl")
    write("two.npy", npy(x) + npy(x[:1]))
    run("flip two.npy --frames --split -o both/ --manifest m.jsonl")
    assert column("name")[2:] == ["two-000000-000002.npy", "two-000001-000000.npy"]
    run("flip two.npy --frames --split --check m.jsonl")


def test_split_check_agrees_where_storing_changes_the_type_of_the_steps_result():
    write("card.png", encoded(width=128, height=100))
    command = "tile --size 64x64 then resize --size 9x7 --split card.png"
    for options in "-f png", "-f png --depth 16", "-f npy --dtype fp16":
        run(f"{command} {options} -o out/ --manifest m.jsonl")
        run(f"{command} --check m.jsonl")
    run(f"{command} --mode area --check m.jsonl", says="digest differs", status=1)
