"""Tar archives as inputs and outputs."""

import os
import re
import subprocess
import tarfile
from pathlib import Path

import numpy as np
from commands import ROOT, on_terminal
from datasets import (
    column,
    contents,
    damaged,
    decoded,
    encoded,
    entry,
    headers,
    listing,
    loaded,
    names,
    peak_megabytes,
    samples,
    tar,
    untar,
    write,
)
from PIL import Image
from steps import noise, npy, run, same, step


def test_a_shard_gives_a_shard_of_what_its_images_give_alone_by_file_or_pipe_and_on_any():
    members = [
        *samples(6),
        ("d/é 猫.seg.png", encoded()),
        ("d/" + "long" * 40 + ".jpg", encoded("JPEG")),
        ("é.npy", npy(noise(5))),
        ("._0.jpg", b"Apple's"),
        ("bare", encoded()),
        ("empty", b""),
    ]

    def is_image(name):
        return name[0] != "." and name.endswith(("jpg", "png", "bare"))

    def kind(name):
        return "jpeg" if name.endswith("jpg") else "png"

    want = [
        (name, run(f"resize --size 8x6 - -f {kind(name)} -o -", data) if is_image(name) else data)
        for name, data in members
    ]
    for style in tarfile.PAX_FORMAT, tarfile.GNU_FORMAT:
        write("in/a.tar", tar(members, style))
        run("resize --size 8x6 in/a.tar -o out/ -j 1")
        assert untar("out/a.tar") == want
    first = Path("out/a.tar").read_bytes()
    run("resize --size 8x6 in/a.tar -o other.tar -j 5")
    assert (
        Path("other.tar").read_bytes()
        == first
        == run("resize --size 8x6 - -o - -j 3", tar(members))
    )
    assert (
        untar(run("resize --size 8x6 /dev/stdin -o -", tar(members[:3]) + tar(members[3:]))) == want
    )


def test_members_keep_their_owners_modes_and_times_and_images_get_the_extension_of_their():
    own = {
        "mode": 0o640,
        "mtime": 1234567890,
        "uid": 70000,
        "gid": 5,
        "uname": "user",
        "gname": "lab",
    }
    members = [
        (entry("d", type=tarfile.DIRTYPE), b""),
        (entry("d/a.JPG", **own), encoded("JPEG")),
        (entry("d/a.txt", **own), b"x"),
        (entry("d/b.txt", type=tarfile.LNKTYPE, linkname="d/a.txt"), b""),
        (entry("../up", type=tarfile.SYMTYPE, linkname="d"), b""),
    ]
    out = run("convert-fp16 - -f npy -o -", tar(members))
    got = headers(out)
    assert [m.name for m in got] == ["d", "d/a.npy", "d/a.txt", "d/b.txt", "../up"]
    assert got[0].isdir() and got[3].islnk() and got[4].issym() and got[3].linkname == "d/a.txt"
    assert all(getattr(m, key) == value for m in got[1:3] for key, value in own.items())
    same(loaded(untar(out)[1][1]), decoded(members[1][1]).astype("f2"))
    assert listing() == []
    run(
        "flip - -f npy -o o.tar",
        tar([("a.jpg", encoded("JPEG")), ("a.png", encoded())]),
        "two of its members .* a.npy.*\nhalfpix: 0 done, 0 skipped, 1 failed",
        1,
    )
    link = entry("b.png", type=tarfile.LNKTYPE, linkname="a.png")
    run(
        "flip - --stats",
        tar([("a.png", encoded()), (link, b"")]),
        "b.png: it is a link to a.png",
        1,
    )


def test_a_failed_image_takes_its_sample_with_it():
    good = encoded()
    write(
        "a.tar",
        tar(
            [
                ("0.png", good),
                ("1.cls", b"1"),
                ("1.seg.png", good),
                ("1.jpg", b"junk"),
                ("1.txt", b""),
                ("1.z.png", good),
                ("10.png", good),
                ("d.x/1.png", good),
                ("1.late", b""),
            ]
        ),
    )
    run(
        "flip a.tar -o out/ --manifest m.jsonl -j 3",
        status=1,
        says="^halfpix: a.tar: 1.jpg: .*; 1 earlier image is left out.*\n"
        ".*1.z.png: it is left out.*\n.* 3 done, 0 skipped, 3 failed",
    )
    assert names("out/a.tar") == ["0.png", "10.png", "d.x/1.png"]
    assert column("status") == ["ok", "failed", "failed", "failed", "ok", "ok"]
    assert run("flip a.tar -o -", says="1.jpg", status=1) == Path("out/a.tar").read_bytes()
    before = Path("a.tar").read_bytes()
    run("flip a.tar -o ./ --force", says="a.tar: it is left as it was", status=1)
    assert Path("a.tar").read_bytes() == before

    write(
        "big.tar",
        tar([("0.png", good), ("1.mp4", bytes(33 << 20)), ("1.png", b"junk"), ("2.png", good)]),
    )
    run("flip big.tar -o out/", says="1.png", status=1)
    assert names("out/big.tar") == ["0.png", "2.png"]
    run("flip big.tar -o -", says="cannot be taken back", status=1)


def test_an_archive_that_is_cut_anywhere_corrupt_or_has_too_large_a_member_leaves_no_output():
    whole = tar(samples(2), tarfile.GNU_FORMAT)
    end = (len(whole.rstrip(b"\0")) + 511) // 512 * 512
    for size in [100, *range(512, end + 1, 256)]:
        write("a.tar", whole[:size])
        run(
            "flip a.tar -o out/ --manifest m.jsonl",
            says="a.tar: the file is truncated.*\n.* 0 done",
            status=1,
        )
        assert listing("out") == [] and column("name") == ["a.tar"], size
    run("flip - --stack -o out/all.npy", whole[:end], "truncated", 1)
    assert not run("flip - -o -", whole[:end], "truncated", 1).endswith(bytes(1024))
    huge = entry("film.mp4", size=2**30 + 1).tobuf()
    for data, says in [
        (b"", "empty"),
        (whole[:1024] + b"?" + whole[1025:], "corrupt"),
        (huge, "film.mp4 is over the limit of 1 GiB"),
        (b"\x1f\x8b" + bytes(600), "zcat"),
    ]:
        write("a.tar", data)
        run("flip a.tar -o out/", says=says, status=1)
    assert listing("out") == []
    run(
        "flip - -o /dev/full",
        whole,
        "^halfpix: /dev/full: cannot write it[^\n]*\n[^\n]* 0 done, 0 skipped, 1 failed",
        1,
    )
    run("flip - -o none.tar", tar([("a.txt", b"")]), "warning: .* holds no image")


def test_shards_and_files_go_into_one_stack_to_a_file_or_a_pipe():
    members = samples(5, "PNG")
    (
        write("a.tar", tar(members[:9])),
        write("b.tar", tar(members[9:])),
        write("two.npy", npy(noise(2, 3, 12, 16))),
    )
    pictures = np.stack([decoded(data) for _, data in members[1::3]])
    want = np.concatenate([pictures[:3], np.load("two.npy"), pictures[3:]])
    command = "convert-fp32 a.tar two.npy b.tar --stack -j 4"
    assert run(f"{command} -o -") == npy(want) and run(f"{command} -f raw -o -") == want.tobytes()
    for status in "ok", "skipped":
        run(f"{command} -o all.npy --manifest m.jsonl --skip-existing")
        same(np.load("all.npy"), want)
        assert column("index") == [0, 1, 2, 3, 5, 6] and set(column("status")) == {status}
    write("c.tar", tar([("bad.png", b""), members[1], ("wide.png", encoded(width=17)), members[4]]))
    run("flip c.tar --stack -o c.npy", says="c.tar: wide.png: its result has shape", status=1)
    assert not Path("c.npy").exists()
    run(
        "flip c.tar --stack --skip-failed -o c.npy --manifest m.jsonl",
        says="2 done, 0 skipped, 2 failed",
        status=1,
    )
    same(np.load("c.npy"), pictures[:2, ..., ::-1])
    assert column("index") == [None, 0, None, 1]


def test_a_manifest_has_a_line_for_each_image_by_which_shards_are_checked_and_resumed():
    members = samples(4)
    write("in/a.tar", tar(members[:6])), write("in/b.tar", tar(members[6:]))
    command = "resize --size 8x6 in/a.tar in/b.tar"
    resume = f"{command} -o out/ --manifest m.jsonl --skip-existing"
    run(resume)
    assert column("name") == [
        "a.tar/0000.jpg",
        "a.tar/0001.jpg",
        "b.tar/0002.jpg",
        "b.tar/0003.jpg",
    ]
    assert (
        column("member")[3] == "0003.jpg"
        and column("part_of")[3] == "b.tar"
        and column("images") == [2] * 4
    )
    assert (
        column("output")[3] == "out/b.tar"
        and column("output_bytes")[3] == Path("out/b.tar").stat().st_size
    )
    first, b = Path("m.jsonl").read_text(), Path("out/b.tar").read_bytes()
    write("out/b.tar", b[:600] + b"?" + b[601:])
    assert run(f"{resume} -n") == b"out/b.tar\n"
    run(resume)
    assert (
        column("status") == ["skipped", "skipped", "ok", "ok"]
        and Path("out/b.tar").read_bytes() == b
    )
    assert Path("m.jsonl").read_text().replace("skipped", "ok") == first
    Path("m.jsonl").write_text(first + first.splitlines(True)[0])  # as a kill may leave it
    run(resume)
    assert Path("m.jsonl").read_text() == first.replace('"ok"', '"skipped"')
    Path("m.jsonl").write_text(first.split("\n", 1)[1])
    run(resume)
    assert column("status") == ["ok", "ok", "skipped", "skipped"]
    write("out/b.tar", b[:-1024])
    run(f"{command} -o out/ --skip-existing -v", says="a.tar: skipped(.|\n)*2 done, 1 skipped")

    for shard in range(3):
        run(f"{command} --check m.jsonl --shard {shard}/3")
    write("in/b.tar", tar([("0002.jpg", encoded("JPEG"))]))
    run(
        f"{command} --check m.jsonl",
        says="0002.jpg: its digest differs.*\n.*0003.jpg: it is missing",
        status=1,
    )


def test_memory_does_not_follow_a_shards_size():
    picture, film = encoded(), bytes(200_000)
    few, many = (
        tar(m for i in range(n) for m in [(f"{i}.png", picture), (f"{i}.mp4", film)])
        for n in (100, 500)
    )
    assert peak_megabytes("flip - -o - -j 2", many) < peak_megabytes("flip - -o - -j 2", few) + 30


def test_the_bar_counts_images_and_slurm_array_spreads_shards():
    for i in range(4):
        write(f"in/{i}.tar", tar(samples(2)))

    shards = " ".join(f"in/{i}.tar" for i in range(4))
    screen = on_terminal(f"flip {shards} -o single/ --manifest single.jsonl", 80)
    assert re.search(r"\] 0 images.*8 done", screen, re.S)
    tools = Path("../bin").resolve()
    (tools / "halfpix-slurm-array").symlink_to(ROOT / "slurm/halfpix-slurm-array")
    for name in "sbatch", "scancel", "scontrol", "squeue":
        (tools / name).symlink_to(ROOT / "tests/cli/mock_slurm.py")
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM_", "SBATCH_"))}
    spread = f"halfpix-slurm-array --shards 2 --manifest m.jsonl -- halfpix flip {shards} -o out/"
    for _ in range(2):
        subprocess.run(spread.split(), env=clean, check=True)
    assert contents("single") == contents("out")
    assert column("digest") == column("digest", "single.jsonl") and "ok" not in column("status")


def test_a_directory_gives_shards_and_what_cannot_work_is_refused():
    write("in/a.tar", tar(samples(1))), write("in/b.png", encoded()), write("png.tar", encoded())
    run("flip in -o all/")
    assert listing("all") == ["a.tar", "b.png"]
    run("flip png.tar -o png.png")
    run("flip in/a.tar -o in/", says="would replace its own input", status=1)
    for rest, says in [
        ("in/a.tar -o a.png", "is a tar archive"),
        ("- -o b.tar", "no name"),
        ("in --all-formats -o o/", "all-formats"),
        ("in/a.tar --frames -o -", "does not take"),
        ("in/a.tar --split -o o/", "does not take"),
        ("in/a.tar --bench 1", "does not take"),
        ("in/a.tar all/a.tar -o o/", "both write"),
        ("in/a.tar -o in/ --force --skip-existing --manifest m", "cannot tell"),
    ]:
        run(f"flip {rest}", says=says, status=2)
    run("compare - in/b.png", tar(samples(1)), "is a tar archive, but one image", 2)


def test_a_folder_becomes_a_shard_with_the_files_that_share_a_pictures_name():
    files = {
        "a.png": encoded(),
        "a.txt": b"BM is no picture",
        "a.depth.npy": npy(noise(5)),
        "d/b.jpg": encoded("JPEG"),
        "d/b.json": b"{}",
        "lone.txt": b"",
    }
    for name, data in files.items():
        write(f"in/{name}", data), os.utime(f"in/{name}", (1e9, 1e9))
    run("flip -r in -f png -o one.tar -j 1 --manifest m.jsonl", says="lone.txt: 1 file is left out")
    run("flip -r in -f png -o three.tar -j 3 -q")
    assert Path("one.tar").read_bytes() == Path("three.tar").read_bytes()
    flipped = {name: run("flip - -f png -o -", files[name]) for name in ("a.png", "d/b.jpg")}
    assert untar("one.tar") == [
        ("a.depth.npy", files["a.depth.npy"]),
        ("a.png", flipped["a.png"]),
        ("a.txt", files["a.txt"]),
        ("d/b.png", flipped["d/b.jpg"]),
        ("d/b.json", b"{}"),
    ]
    assert {member.mtime for member in headers(Path("one.tar").read_bytes())} == {10**9}
    assert column("name") == ["a.png", "d/b.jpg"] and column("output") == ["one.tar"] * 2
    run("flip -r in -o one.tar --check m.jsonl -q")
    run("flip in/a.png in/d/b.jpg in/a.txt in/d/b.json -o named.tar")
    assert names("named.tar") == ["a.png", "a.txt", "b.jpg", "b.json"]
    for shard in range(3):
        run(f"flip -rq in -o {shard}.tar --shard {shard}/3")
        assert len(names(f"{shard}.tar")) in (0, 2, 3, 5)
    assert sum(len(names(f"{shard}.tar")) for shard in range(3)) == 5
    write("in/d/b.jpg", b"junk")
    run("flip -rq in -o one.tar", says="b.jpg", status=1)
    assert names("one.tar") == ["a.depth.npy", "a.png", "a.txt"]
    run("flip inn -o one.tar", says="one.tar: it is not written", status=1)
    assert len(names("one.tar")) == 3
    write("in/a.jpg", encoded("JPEG"))
    run("flip -q in -f png -o one.tar", says="both write a.png", status=2)


def test_no_member_is_written_twice_and_a_repeated_name_has_a_line_of_its_own():
    write("a.tar", tar([("1.png", encoded()), ("2.png", encoded()), ("./1.jpg", encoded("JPEG"))]))
    run("flip a.tar -f png -o o.tar", says="two of its members would be called ./1.png", status=1)
    write("a.tar", tar([("1.png", encoded()), ("2.png", encoded()), ("1.png", encoded())]))
    run("flip a.tar -o o.tar", says="two of its members would be called 1.png", status=1)
    assert not Path("o.tar").exists()
    run("flip a.tar --stack -o all.npy --manifest m.jsonl")
    assert column("name") == ["a.tar/1.png", "a.tar/2.png", "a.tar/1.png//2"]
    run("flip a.tar --stack --check m.jsonl")


def test_min_size_leaves_out_small_inputs_and_their_samples_from_the_header_alone():
    (turned := Image.Exif())[274] = 6
    small = damaged(encoded(width=15, height=40))
    members = [
        ("1.png", encoded()),
        ("1.txt", b""),
        ("2.a.png", encoded()),
        ("2.png", small),
        ("2.txt", b""),
        ("3.jpg", encoded("JPEG", 16, 12, exif=turned)),
        ("4.jpg", encoded("JPEG", 12, 16, exif=turned)),
    ]
    write("a.tar", tar(members))
    for name, data in members:
        write(f"in/{name}", data)
    flip = "flip --min-size 16x12 --manifest m.jsonl"
    for source in "a.tar", "in":
        Path("m.jsonl").unlink(missing_ok=True)
        for status in "ok", "skipped":
            run(f"{flip} {source} -o o.tar --skip-existing -q")
            assert names("o.tar") == ["1.png", "1.txt", "4.jpg"]
            assert column("status") == [status, "too_small", "too_small", "too_small", status]
        run(
            f"flip --min-size 16x12 {source} --check m.jsonl",
            says="2 matched, 0 failed, 3 too small",
        )
    run(f"{flip} in -o out/", says="3 done, 0 skipped, 0 failed, 2 too small")
    assert sorted(contents("out")) == ["1.png", "2.a.png", "4.jpg"]
    assert len(step(f"{flip} a.tar --stack -q")) == 3 and column("index") == [0, 1, None, None, 2]
    assert run("flip --min-size 99x99 in -nq -o empty.tar") == b"empty.tar\n"
    assert run("flip --min-size 16x12 in -nq -o dry/").split() == [
        b"dry/1.png",
        b"dry/2.a.png",
        b"dry/4.jpg",
    ]


def test_an_archive_that_is_replaced_keeps_the_members_that_nothing_changes():
    members = [("0.jpg", encoded("JPEG")), ("1.jpg", encoded("JPEG", 64, 48))]
    write("a.tar", tar(members))
    run("resize --fit 32x32 --no-enlarge a.tar -o a.tar --force")
    small, large = untar("a.tar")
    assert small == members[0] and decoded(large[1]).shape == (3, 24, 32)
