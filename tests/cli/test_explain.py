"""The explain command. scripts/check-matching holds it to the other libraries' own pipelines."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from steps import f4, levels, noise, npy, planes, rng, run, step


def scene(name, width, height, orientation=1):
    smooth = np.array(Image.fromarray(levels(6, 7, 3)).resize((width, height), Image.BICUBIC))
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(smooth // 4 * 3 + levels(height, width, 3) // 4).save(name, exif=exif)
    return Image.open(name)


def explain(x, image="in.png", status=0):
    """The command, calls and difference that are found. The command is run, to check them."""
    found = json.loads(run(f"explain {image} - --json", npy(x), status=status))
    assert list(found) == ["command", "calls", "max_difference"]
    made = step(shlex.join([*found["command"], image]))
    assert (made.dtype, made.shape) == (x.dtype, x.shape), found
    assert np.isclose(abs(made.astype("f8") - x).max(), found["max_difference"], 1e-6, 0), found
    return " ".join(found["command"]), found["calls"], found["max_difference"]


@pytest.fixture(autouse=True)
def image(_empty_folder, _same_noise):
    return scene("in.png", 121, 80)


def test_a_pipeline_of_pillow_and_numpy_is_named_in_full(image):
    x = planes(image.resize((83, 55), Image.BICUBIC))[:, 3:51, 17:65]
    x = (x - f4([0.485, 0.456, 0.406])[:, None, None]) / f4([0.229, 0.224, 0.225])[:, None, None]
    np.save("x.npy", x[None])
    image.save("Zoë's.png")
    assert run('explain "Zoë\'s.png" x.npy').decode() == (
        "This makes the tensor:\n"
        "  halfpix resize --short 55 --mode bicubic --exact pillow then crop --size 48x48"
        " --round down then normalize --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225"
        " --channels rgb --batch-axis 'Zoë'\\''s.png' -o explained.npy\n"
        "It stands for:\n"
        '  Pillow: Image.open(file).convert("RGB")\n'
        "  Pillow: image.resize((83, 55), Image.BICUBIC)\n"
        "  NumPy: x[3:51, 17:65]  # the centre, rounded down\n"
        "  NumPy: x / 255\n"
        "  NumPy: (x - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]\n"
        "  NumPy: x.transpose(2, 0, 1)\n"
        "  NumPy: x[None]\n"
        "Largest difference: 0\n"
    )


def test_random_chains_are_found_again():
    filters = [
        f"{mode} --exact pillow" for mode in ("bilinear", "bicubic", "lanczos", "nearest-exact")
    ]
    filters += [
        "bicubic --exact torchvision",
        "bilinear --exact opencv",
        "bilinear",
        "area",
        "nearest",
    ]
    filters += ["bicubic --no-antialias", "bilinear --align-corners"]
    for trial in range(33):
        scene("in.jpg", *rng.integers(40, 200, 2), int(rng.choice([1, 1, 3, 6])))
        side, resize = int(rng.integers(24, 64)), f"resize --mode {filters[trial % len(filters)]}"
        size, short = f"{side}x{side}", side + rng.integers(12)
        mean, std = (",".join(map(str, rng.uniform(0.2, 0.7, 3).round(3))) for _ in range(2))
        chain = [
            rng.choice(
                [
                    f"{resize} --size {side}x40",
                    f"{resize} --short {short} then crop --size {size}"
                    f" --round {rng.choice(['even', 'down'])}",
                    f"{resize} --size {short}x{short} then crop --size {size}",
                    f"{resize} --fit {size} then pad --to {size} --value 114/255",
                ]
            ),
            rng.choice([f"then normalize --mean {mean} --std {std}", "then convert-fp16", ""]),
            rng.choice(["--channels bgr", ""]),
            rng.choice(["--no-orient", ""]),
            rng.choice(["--layout hwc", ""]),
            rng.choice(["--batch-axis", ""]),
        ]
        command, _, difference = explain(step(" ".join([*chain, "in.jpg"])), "in.jpg")
        assert difference <= 1e-6, (chain, command)


def test_bytes_gray_levels_padding_after_the_mean_and_no_resize_get_their_plainest_commands():
    for command in [
        "convert-fp32 --channels rgb",
        "crop --size 40x30 --channels bgr --depth 8 --layout hwc",
        "resize --size 30x30 --mode bilinear --exact opencv --channels gray --squeeze",
        "resize --short 40 --mode bilinear --exact pillow --channels rgb --unscaled",
        "resize --size 3x3 --mode bicubic --exact pillow --channels rgb --depth 8 --layout hwc",
        "resize --size 50x50 --mode area then normalize --mean 104,117,123"
        " --channels bgr --unscaled",
        "resize --fit 64x64 --mode bilinear --exact pillow then normalize --mean 0.5 --std 0.25"
        " then pad --to 64x64 --anchor top-left --value 0 then convert-fp16 --channels rgb",
    ]:
        x = step(f"{command} in.png")
        found, _, difference = explain(x)
        assert difference == 0 and (found == command or x.size == 27), (command, found)
    Image.new("RGB", (9, 7), "teal").save("flat.png")
    assert explain(step("resize --size 4x4 flat.png"), "flat.png")[2] < 1e-6


def test_a_tensor_that_is_one_level_off_or_of_another_image_gets_only_the_nearest():
    x = step("preset imagenet in.png")
    x[1, 100, 100] += 1 / 255 / 0.224
    command, _, difference = explain(x, status=1)
    assert command.startswith("resize --short 256 --mode bilinear --exact pillow then crop")
    assert abs(difference - 1 / 255 / 0.224) < 1e-6
    said = run("explain in.png -", npy(x), status=1).decode()
    assert (
        said.startswith("Nothing fits within rounding.")
        and "or 1 of the image's 255 levels" in said
    )
    for x in noise(3, 32, 32), levels(20, 30, 3), np.zeros((3, 8, 8), "f2"), noise(3, 1, 99) * 1e37:
        explain(x, status=1)
        assert run("explain in.png -", npy(x), status=1).startswith(b"Nothing fits or comes close.")


def test_what_cannot_be_explained_is_trouble_and_the_message_names_the_file():
    for x in noise(2, 3, 8, 8), noise(5, 8, 8), noise(9), noise(3, 0, 4), noise(1, 1, 3, 8, 8):
        np.save("x.npy", x)
        assert (
            run("explain in.png x.npy", says="^halfpix: x.npy: its shape .* one picture", status=2)
            == b""
        )
    run("explain in.png -", npy(f4([[np.nan, 1]])), says="standard input: it has a NaN", status=2)
    np.save("x.npy", noise(3, 8, 8))
    Path("cut.png").write_bytes(Path("in.png").read_bytes()[:500])
    for files, says in {
        "x.npy in.png": "x.npy: .*name the image first",
        "cut.png x.npy": "cut.png: ",
        "in.png none.npy": "none.npy: ",
        "none.png x.npy": "none.png: ",
        "- x.npy": "standard input: .*regular file",
        "in.png": "two files",
    }.items():
        run(f"explain {files}", says=says, status=2)


def test_floats_that_were_rounded_to_16_bits_and_widened_again_are_explained(image):
    steps = (
        "resize --size 40x30 --mode bicubic --exact pillow then normalize --mean 0.45 --std 0.23"
    )
    for kind, call in ("fp16", "half"), ("bf16", "bfloat16"):
        chain = f"{steps} then convert-{kind} then convert-fp32 --channels rgb"
        command, calls, difference = explain(step(f"{chain} in.png"))
        assert (command, difference) == (chain, 0) and f"PyTorch: x.{call}().float()" in calls
    run(f"{steps} then convert-bf16 in.png -o x.safetensors")
    assert chain in run("explain in.png x.safetensors").decode()
    # These values fit bf16 by nature, and a level too much is no rounding.
    x = (f4(np.array(image.resize((40, 30), Image.BICUBIC))) - 128) / 128
    assert "bf16" not in explain(x)[0]
    x[3, 4, 1] += 1 / 128
    assert "bf16" not in explain(x, status=1)[0]
