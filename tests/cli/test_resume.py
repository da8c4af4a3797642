"""What --skip-existing notices."""

import os
import shutil
from pathlib import Path

import numpy as np
from commands import TESTDATA
from datasets import (
    column,
    contents,
    encoded,
    samples,
    tar,
    untar,
    write,
)
from PIL import Image
from steps import f4, levels, npy, rng, run


def test_without_a_manifest_an_output_that_is_cut_or_zeroed_anywhere_is_made_again():
    picture = encoded()
    for i in range(12):
        write(f"in/{i}.png", picture)
    for kind in "png", "jpeg", "npy", "raw":
        batch = f"pad --pad 1 in -f {kind} -o {kind}/"
        run(batch)
        whole = contents(kind)
        paths = {int(path.stem): path for path in Path(kind).iterdir()}
        data = paths[0].read_bytes()
        left = [data[:end] for end in (0, 1, 5, 11, 40, len(data) // 2, -12, -1)] + [
            bytes(len(data))
        ]
        left.append(data[: 20 * (kind != "raw")].ljust(len(data), b"\0"))
        for i, remnant in enumerate(left):
            paths[i].write_bytes(remnant)
        if kind != "raw":  # whose size is all that tells its shape
            whole[paths[10].name] += b"trailer" * 1000
            paths[10].write_bytes(whole[paths[10].name])
        assert len(run(f"{batch} --skip-existing -nv", says="10 to do, 2 skipped").split()) == 10
        run(f"{batch} --skip-existing -v", says="10 done, 2 skipped")
        assert contents(kind) == whole


def test_without_a_manifest_every_format_is_skipped_until_its_shape_or_type_changes():
    inputs = {
        "rgb.png": encoded(),
        "gray.png": encoded(mode="L"),
        "alpha.png": encoded(mode="RGBA"),
        "photo.jpg": encoded("JPEG"),
        "palette.png": encoded(mode="P"),
        "floats.npy": npy(rng.random((3, 12, 16), "f4")),
    }
    for name, data in inputs.items():
        write(f"in/{name}", data)
    for options in (
        "",
        "-f png",
        "-f png --depth 16",
        "-f jpeg",
        "-f webp",
        "-f webp --lossless",
        "-f tiff",
        "-f exr",
        "-f npy",
        "-f npy --layout hwc --batch-axis",
        "-f safetensors",
        "-f raw",
        "-f pnm --channels rgb",
        "-f pfm --channels gray",
        "-f png --split",
        "-f npy --split --layout hwc",
    ):
        shutil.rmtree("out", ignore_errors=True)
        for size, says in ("8x6", "6 done"), ("8x6", "0 done, 6 skipped"), ("6x9", "6 done"):
            run(
                f"crop --size {size} in -o out/ {options} --skip-existing -v",
                says=f"halfpix: {says}",
            )
    for dtype, says in ("fp32", "6 done"), ("fp16", "6 done"), ("fp16", "6 skipped"):
        run(f"flip in -o types/ --dtype {dtype} --skip-existing -v", says=says)


def test_stacks_and_archives_are_made_again_for_another_size_or_input():
    for i in range(3):
        write(f"in/{i}.png", encoded()), write(f"in/{i}.txt", b"caption")
    write("shard.tar", tar(samples(2)))

    def resume(size, source, output, options, says):
        run(f"resize --size {size} {source} -o {output} {options} --skip-existing -v", says=says)
        run(f"resize --size {size} {source} -o clean-{output} -q")
        assert Path(output).read_bytes() == Path(f"clean-{output}").read_bytes()

    kinds = [
        ("in --stack", "all.npy"),
        ("in", "all.tar"),
        ("shard.tar", "o.tar"),
        ("shard.tar --stack", "all.bin"),
    ]
    for kind in [(*kind, options) for kind in kinds for options in ("", "--manifest m.jsonl")]:
        resume("8x6", *kind, " 0 skipped")
        resume("8x6", *kind, "halfpix: 0 done")
        resume("6x9", *kind, " 0 skipped")
        write("in/1.png", encoded()), write("shard.tar", tar(samples(2)))
        os.utime(kind[1], (1e9, 1e9))
        resume("6x9", *kind, " 0 skipped")
    Path("in/2.txt").unlink()
    for manifest in "", "--manifest m.jsonl":
        run(f"flip in -o captions.tar {manifest} --skip-existing")
        write("in/2.txt", b"late"), os.utime("in/2.txt", (1e9, 1e9))
        run(f"flip in -o captions.tar {manifest} --skip-existing")
        assert untar("captions.tar")[-1] == ("2.txt", b"late")
        Path("in/2.txt").unlink()


def test_a_manifest_notices_options_side_inputs_and_inputs_but_not_their_order_or_the_threads():
    write("in/a.png", encoded()), write("in/b.png", encoded()), np.save("gain", f4([0.5]))

    def resume(command):
        run(f"{command} in -f png -o out/ --manifest m.jsonl --skip-existing -q")
        return column("status")

    again, skipped = ["ok", "ok"], ["skipped", "skipped"]
    assert resume("resize --size 8x --mode area") == again
    assert resume("resize --mode=area -j 1 --strict --size 8x") == skipped
    assert resume("resize --size 8x") == again
    assert resume("resize --size 8x --compression small") == again
    assert resume("flip --no-orient --orient") == again
    assert resume("flip --orient") == skipped
    assert resume("flip --orient --no-orient") == again
    scale = "combine --op multiply --with gain.npy"
    assert resume(scale) == again
    np.save("gain", f4([0.5]))
    assert resume(scale) == skipped
    np.save("gain", f4([0.25])), os.utime("gain.npy", (1e9, 1e9))
    assert resume(scale) == again
    write("in/b.png", encoded()), os.utime("in/b.png", (1e9, 1e9))
    assert resume(scale) == ["skipped", "ok"]


def test_a_replaced_input_fails_under_other_steps_and_one_that_nothing_changes_is_left_alone():
    write("in/large.jpg", encoded("JPEG", 64, 48)), write("in/small.jpg", small := encoded("JPEG"))
    rest = "in -o in/ --force --manifest m.jsonl --skip-existing"
    inode = Path("in/small.jpg").stat().st_ino
    run(f"resize --fit 32x32 --no-enlarge {rest}")
    assert (
        Path("in/small.jpg").stat().st_ino == inode and Path("in/small.jpg").read_bytes() == small
    )
    assert column("input_hash")[1] == column("output_hash")[1] and column("status") == ["ok", "ok"]
    run(f"resize --fit 32x32 --no-enlarge {rest}")
    assert column("status") == ["skipped", "skipped"]
    run(
        f"resize --fit 8x8 {rest}",
        says="large.jpg: it is already the result of other steps",
        status=1,
    )
    assert [Image.open(f"in/{name}.jpg").width for name in ("large", "small")] == [32, 8]


def test_outputs_beside_the_inputs_never_become_inputs_nor_replace_a_file_of_the_users():
    write("in/a.png", encoded()), write("in/b.png", encoded())
    for inputs in "in", "in", "in/a.npy in/a.png in/b.npy in/b.png":
        run(f"convert-fp16 {inputs} -o in/ --skip-existing")
    assert sorted(contents("in")) == ["a.npy", "a.png", "b.npy", "b.png"]
    write("in/b.npy", labels := npy(levels(12, 16)))
    for options in "", "--force", "--force --manifest m.jsonl":
        run(
            f"convert-fp16 in -o in/ --skip-existing {options}",
            says="b.npy: .*not known to be an earlier output",
            status=1,
        )
    assert Path("in/b.npy").read_bytes() == labels

    write("maps/a.png", encoded())
    for size, tiles in ("8x6", 4), ("8x6", 4), ("8x12", 2):
        run(f"tile --size {size} --split maps -o maps/ --force --skip-existing --manifest tiles")
        assert sorted(contents("maps")) == [*(f"a-{i:06}.png" for i in range(tiles)), "a.png"]
    write("maps/a-000003.png", own := encoded(width=8, height=6))
    for size, says in (
        ("8x12", "named like an output of a.png"),
        ("8x6", "not known to be an earlier output"),
    ):
        run(
            f"tile --size {size} --split maps -o maps/ --force --skip-existing --manifest tiles",
            says=says,
            status=1,
        )
    assert Path("maps/a-000003.png").read_bytes() == own

    write("set/a.png", encoded()), write("set/b.png", encoded())
    for _ in range(2):
        run("convert-fp32 set --stack -o set/all.npy")
        assert len(np.load("set/all.npy")) == 2


def test_manifests_of_releases_1_0_and_1_1_check_and_resume():
    for release in "1.0", "1.1":
        shutil.copytree(TESTDATA / "manifests" / release, "old")
        os.chdir("old")
        before = contents(".")
        halve = "resize --scale 0.5 in"
        run(f"{halve} --check files.jsonl"), run(f"{halve} --stack --check stack.jsonl")
        for rest, manifest in ("-o out/", "files.jsonl"), ("--stack -o all.npy", "stack.jsonl"):
            digests = column("digest", manifest)
            for status in "ok", "skipped":  # those lines do not say which steps they are of
                run(f"{halve} {rest} --manifest {manifest} --skip-existing")
                assert (
                    column("status", manifest) == [status] * 2
                    and column("digest", manifest) == digests
                )
        run("resize --scale 0.5 own -o own/ --force --manifest own.jsonl --skip-existing")
        assert column("status", "own.jsonl") == ["skipped"] * 2
        assert all(
            Path(name).read_bytes() == data
            for name, data in before.items()
            if name.startswith("own/")
        )
        os.chdir(".."), shutil.rmtree("old")


def test_the_outputs_of_an_input_that_is_now_too_small_are_removed():
    write("in/a.png", encoded()), write("in/b.png", encoded("PNG", 40, 40))
    write("clip", encoded() + encoded("PNG", 40, 40))
    for rest, folder, left in (
        ("flip in", "out", ["b.png"]),
        ("flip --frames clip", "frames", ["clip-000001.png"]),
        ("convert-fp16 in", "in", ["a.png", "b.npy", "b.png"]),
    ):
        resume = f"{rest} -o {folder}/ --manifest {folder}.jsonl --skip-existing"
        run(resume), run(f"{resume} --min-size 20x20", says="1 skipped, 0 failed, 1 too small")
        assert sorted(contents(folder)) == left


def test_a_manifest_notices_frames_and_split():
    write("a.png", encoded() + encoded())
    for option, items in ("", 1), ("--frames", 2):
        run(f"flip a.png {option} --stack -o all.npy --manifest m.jsonl --skip-existing -q")
        assert len(np.load("all.npy")) == items
    write("b.npy", npy(np.ones((1, 2, 5, 5), "f4")))
    for option, shape in ("--frames", (1, 2, 5, 5)), ("--split", (2, 5, 5)):
        run(f"flip b.npy {option} -o out/ --manifest n.jsonl --skip-existing")
        assert np.load("out/b-000000.npy").shape == shape


def test_a_run_that_writes_elsewhere_does_not_forget_that_an_input_was_replaced():
    write("in/a.jpg", encoded("JPEG"))
    halve = "resize --scale 0.5 in --force --manifest m.jsonl --skip-existing"
    run(f"{halve} -o in/")
    for rest in "-o out/", "-f png -o in/", "--stack -o all.npy", "-o all.tar", "--frames -o out/":
        run(f"{halve} {rest}", says="a.jpg: .* a result has replaced", status=1)
        run(f"{halve} -o in/")
        assert column("status") == ["skipped"] and Image.open("in/a.jpg").width == 8


def test_shrinking_in_place_can_be_repeated_where_a_format_is_not_written():
    write("in/a.bmp", encoded("BMP")), write("in/b.jpg", encoded("JPEG"))
    shrink = "resize --fit 8x8 --no-enlarge in -o in/ --force"
    run(shrink)
    once = contents("in")
    run(shrink)
    assert contents("in") == once and sorted(once) == ["a.bmp", "a.png", "b.jpg"]
    write("in/a.png", edited := encoded("PNG", 8, 6))
    run(shrink, says="a.png: .*not known to be an earlier output", status=1)
    assert Path("in/a.png").read_bytes() == edited


def test_outputs_beside_the_inputs_of_several_directories_never_become_inputs():
    for command, made in (
        ("convert-fp16", ["a.npy"]),
        ("tile --size 8x12 --split", ["a-000000.png", "a-000001.png"]),
    ):
        for folder in "cats", "dogs":
            shutil.rmtree(folder, ignore_errors=True), write(f"{folder}/a.png", encoded())
        for option in "", "", "--skip-existing":
            run(f"{command} cats dogs -o . {option}")
            assert sorted(contents("cats")) == sorted(contents("dogs")) == [*made, "a.png"]


def test_without_a_manifest_a_tiff_of_bits_or_of_one_slice_is_skipped():
    Image.new("1", (16, 12)).save("bits.tif"), write("a.png", encoded())
    for rest in "bits.tif", "a.png --volume -f tiff":
        for says in "->", "skipped":
            run(f"flip {rest} -o out/ --skip-existing -v", says=says)


def test_an_output_beside_the_inputs_stays_one_when_its_input_is_deleted():
    write("in/a.bmp", encoded("BMP")), write("in/b.jpg", encoded("JPEG"))
    halve = "resize --scale 0.5 in -o in/ --force --manifest m.jsonl --skip-existing"
    run(halve), Path("in/a.bmp").unlink()
    for _ in range(2):
        run(halve)
        assert Image.open("in/a.png").width == 8 and column("name") == ["a.bmp", "b.jpg"]
    write("in/a.png", encoded("PNG", 40, 40))
    run(halve)
    assert Image.open("in/a.png").width == 20 and column("name") == ["a.png", "b.jpg"]
    resume = "--split --manifest tiles.jsonl --skip-existing"
    run(f"tile --size 20x10 in/a.png -o tiles/ {resume}"), run(f"flip tiles -o flipped/ {resume}")
    assert len(contents("flipped")) == 2
