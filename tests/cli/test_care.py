"""--background, cut arrays, fp16 overflow, hints, and work that must not grow out of bounds."""

import re
from pathlib import Path

import numpy as np
from commands import fails, on_terminal
from steps import close, f4, noise, npy, photo, planes, run, same, step


def test_background_lays_an_image_over_a_colour_and_drops_its_alpha():
    rgba, gray = planes(photo("a.png", 7, 5, "RGBA")), planes(photo("g.png", 7, 5, "LA"))

    def over(x, *colour):
        return x[:-1] * x[-1].astype("f8") + np.reshape(colour, (-1, 1, 1)) * (
            1 - x[-1].astype("f8")
        )

    close(step("convert-fp32 --background 1 a.png"), over(rgba, 1), 1)
    close(step("convert-fp32 --background 1,0,0.5 a.png"), over(rgba, 1, 0, 0.5), 1)
    close(step("convert-fp32 --background 0.5 g.png"), over(gray, 0.5), 1)
    close(step("convert-fp32 --background 1,0,0.5 g.png"), over(gray, 1, 0, 0.5), 1)
    close(step("convert-fp32 --background 255 --unscaled a.png"), 255 * over(rgba, 1), 255)
    same(
        step("crop --size 7x5 --dtype fp16 --background 0.3 a.png"),
        step("convert-fp16 --background 0.3 a.png"),
    )
    opaque = planes(photo("o.png", 7, 5))
    same(step("convert-fp32 --background 1 o.png"), opaque)
    run("convert-fp32 --background 1,1 a.png -o -", says="one value, or red", status=2)


def test_allow_truncated_reads_a_cut_array_from_a_file_or_a_pipe_with_zeros_for_the_rest():
    x = noise(2, 3, 4)
    for stored in x, x.astype("f8"):
        cut = npy(stored)[: -5 * stored.itemsize + 1]
        Path("cut.npy").write_bytes(cut)
        want = np.append(x.ravel()[:-5], f4([0] * 5)).reshape(x.shape)
        for name, data in ("cut.npy", b""), ("-", cut):
            run(f"crop --size 4x3 {name} -o out.npy", data, "truncated.*--allow-truncated", 1)
            run(f"convert-fp32 --allow-truncated {name} -o out.npy", data, "warning.*truncated")
            same(np.load("out.npy"), want)


def test_arithmetic_that_overflows_fp16_warns_but_not_of_what_was_infinite_already():
    x = np.array([[60000, 1, -60000, np.inf]], "f2")
    want = np.array([[np.inf, 2, -np.inf, np.inf]], "f2")
    same(step("normalize --std 0.5", x, says="2 .*overflowed"), want)
    same(step("combine --op multiply --with 2", x, says="2 .*overflowed"), want)
    same(step("normalize --matrix 2", x, says="2 .*overflowed").reshape(1, 4), want)
    same(step("combine --op multiply --with 1", x), x)
    same(step("normalize --std 0.5 --clamp -9,9", x), want.clip(-9, 9))


def test_a_likely_mistake_gets_one_hint_only_on_a_terminal_and_never_fails():
    photo("a.png", 4, 4), photo("b.png", 4, 4, "RGBA")

    def hints(steps):
        return re.findall("halfpix: hint: .*", on_terminal(f"{steps} --strict a.png b.png -o out/"))

    for steps, words in {
        "normalize --mean 123,116,103 --channels rgb": "--mean looks meant for 0 to 255",
        "pad --pad 1,1,1,1 --value 114": "114/255",
        "resize --scale 2 --ignore 255 --channels rgb": "255/255",
        "normalize --mean 0.5 --std 0.2 -f png": "clipped",
        "combine --op multiply --with 255 then normalize --mean 128 --std 64 -f png": "clipped",
        "flip --background 255": "white is 1",
    }.items():
        [hint] = hints(steps)
        assert words in hint
    for steps in [
        "normalize --mean 0.5 --std 0.5 then normalize --mean -1 --std 2 -f png",
        "normalize --mean 123 -q",
        "normalize --mean 123 --unscaled",
        "pad --pad 1,1,1,1 --value 114/255",
        "normalize --mean 0.5 --std 0.2",
    ]:
        assert not hints(steps), steps
    assert run("normalize --mean 123 --strict a.png -o a.npy") == b""


def test_a_fill_past_the_limit_on_samples_is_refused_by_that_limit():
    fails(1, r"limit of 2\^40 samples", "fill --shape 4194304,1024,1024 --value 0 -o out.npy")
    assert not Path("out.npy").exists()


def test_a_column_turned_into_a_row_is_the_same_as_resizing_one_axis_and_then_the_other():
    x = noise(20000, 1)
    same(step("resize --size 20000x1", x), step("resize --size 1x1 then resize --size 20000x1", x))
    same(
        step("resize --size 1x20000", x.T),
        step("resize --size 1x1 then resize --size 1x20000", x.T),
    )
