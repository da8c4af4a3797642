"""halfpix pad, against NumPy."""

from pathlib import Path

import numpy as np
from commands import fails, halfpix
from PIL import Image
from steps import f4, levels, noise, photo, refuses, rng, run, same, step


def test_each_border_is_numpys_at_any_distance_and_for_a_side_of_1():
    names = {
        "constant": "constant",
        "zeros": "constant",
        "replicate": "edge",
        "border": "edge",
        "reflect": "reflect",
        "symmetric": "symmetric",
    }
    for x in noise(2, 3, 4), noise(2, 1, 1).astype("f2"):
        for ours, theirs in names.items():
            same(
                step(f"pad --pad 9,2,0,7 --mode {ours}", x),
                np.pad(x, [(0, 0), (0, 7), (9, 2)], theirs),
            )
        wrapped = x.take(range(-11, x.shape[2] + 2), 2, mode="wrap")
        same(step("pad --pad 11,2,0,0 --mode circular", x), wrapped)


def test_amounts_are_n_x_y_four_or_six_and_only_six_touch_the_depth():
    x = noise(2, 1, 2, 3, 4)
    for amounts, (d, h, w) in {
        "2": [(0, 0), (2, 2), (2, 2)],
        "1,3": [(0, 0), (3, 3), (1, 1)],
        "1,2,3,4": [(0, 0), (3, 4), (1, 2)],
        "1,2,3,4,5,6": [(5, 6), (3, 4), (1, 2)],
    }.items():
        same(step(f"pad --pad {amounts}", x), np.pad(x, [(0, 0), (0, 0), d, h, w]))
    refuses("pad --pad 0,0,0,0,1,1", x[0], "needs a volume", x[0].shape)


def test_a_negative_amount_crops_the_extended_input_but_circular_wraps_what_is_left():
    x = f4([[1, 2, 3, 4]])
    same(step("pad --pad -1,-1,0,0", x), [[2, 3]])
    same(step("pad --pad -2,3,0,0 --mode reflect", x), [[3, 4, 3, 2, 1]])
    same(step("pad --pad -2,3,0,0 --mode circular", x), [[3, 4, 3, 4, 3]])
    same(step("pad --pad -5,3,0,0 --mode replicate", x), [[4, 4]])
    refuses("pad --pad -2,0", x, "leave nothing", x.shape)


def test_to_and_multiple_centre_the_image_with_the_odd_pixel_right_and_below():
    x = noise(3, 4)
    same(step("pad --to 7x8", x), np.pad(x, [(2, 3), (1, 2)]))
    same(step("pad --to 7x8 --anchor top-left", x), np.pad(x, [(0, 5), (0, 3)]))
    same(step("pad --multiple 4 --anchor center", x), np.pad(x, [(0, 1), (0, 0)]))
    same(step("pad --multiple 1", x), x)
    refuses("pad --to 3x8", x, "4x3", "3x8", "resize --fit")


def test_value_is_one_number_or_one_per_channel_in_the_tensors_units():
    x = noise(3, 1, 1)
    same(step("pad --pad 1 --value 114/255", x)[:, 0, 0], [114 / 255] * 3)
    same(
        step("pad --pad 1 --value -inf,nan,0.1", x.astype("f2"))[:, 0, 0],
        np.array([-np.inf, np.nan, 0.1], "f2"),
    )
    same(step("pad --pad 1 --value 0.3", levels(3, 1, 1))[:, 0, 0], [0.3] * 3)
    same(step("pad --pad 1 --value 300.5 --unscaled", levels(3, 1, 1))[:, 0, 0], [300.5] * 3)
    refuses("pad --pad 1 --value 1,2", x, "2 values", x.shape)


def test_an_image_keeps_its_pixels_and_its_depth():
    image = photo("in.png", 5, 4, "RGBA")
    run("pad --pad 2 --mode reflect in.png -o out.png")
    same(np.array(Image.open("out.png")), np.pad(image, [(2, 2), (2, 2), (0, 0)], "reflect"))
    deep = rng.integers(0, 65536, (4, 5), "u2")
    Image.fromarray(deep).save("deep.png")
    run("pad --pad 1 --value 1 deep.png -o out.png")
    same(np.array(Image.open("out.png"), "u2"), np.pad(deep, 1, constant_values=65535))


def test_a_result_over_the_limits_is_refused():
    refuses("pad --pad 1000000000", noise(2, 2), "output")
    refuses("pad --pad 1 --max-pixels 15", noise(2, 2), "--max-pixels")
    assert step("pad --pad 1 --max-pixels 16", noise(5, 3, 2, 2)).shape == (5, 3, 4, 4)


def test_wrong_options_of_pad_are_usage_errors():
    fails(2, "needs --pad, --to, --at-least or --multiple", "pad in.npy -o out.npy")
    fails(2, "not both", "pad --pad 1 --to 9x9 in.npy -o out.npy")
    for amounts in "1,2,3", "1,2,3,4,5", "1,2,3,4,5,6,7", "1.5", "1,", "", "1000000001":
        fails(2, f"--pad '{amounts}'", f"pad --pad '{amounts}' in.npy -o out.npy")
    fails(2, "--multiple '0'", "pad --multiple 0 in.npy -o out.npy")
    fails(2, "--to '9x'", "pad --to 9x in.npy -o out.npy")
    fails(2, "--anchor has no effect", "pad --pad 1 --anchor center in.npy -o out.npy")
    fails(2, "--value has no effect", "pad --pad 1 --mode reflect --value 1 in.npy -o out.npy")


def test_a_label_that_the_outputs_integers_cannot_hold_fails():
    halfpix("fill --shape 2,2 --value 7 --unscaled -o in.png")
    fails(1, "-100 does not fit.* 0 to 255", "pad --pad 1 --value -100 --indexed in.png -o out.png")
    fails(1, "256 does not fit", "warp-grid --rotate 45 --value 256 --indexed in.png -o out.png")
    assert not Path("out.png").exists()
    halfpix("pad --pad 1 --value -100 --indexed --strict in.png -o out.npy")
    assert np.load("out.npy")[0, 1].tolist() == [-100, 7, 7, -100]
    halfpix("pad --pad 1 --value 255 --indexed --strict in.png -o out.png")
    halfpix("pad --pad 1 --value 256 --indexed --strict --depth 16 in.png -o out.png")
    halfpix(
        "pad --pad 1 --value -1 then combine --op add --with 1 --indexed --strict in.png -o out.png"
    )


def test_a_value_that_fp16_cannot_hold_draws_a_warning_in_a_warp_too():
    halfpix("fill --shape 2,2 --value 1 --dtype fp16 -o in.npy")
    fails(0, "warning: .*-1e.09 overflows fp16", "pad --pad 1 --value -1e9 in.npy -o out.npy")
    assert np.load("out.npy")[1].tolist() == [-np.inf, 1, 1, -np.inf]
    fails(
        0, "warning: .*65520 overflows fp16", "warp-grid --rotate 9 --value 65520 in.npy -o out.npy"
    )
    halfpix("pad --pad 1 --value 65519 --strict in.npy -o out.npy")
    halfpix("pad --pad 1 --value -inf --strict in.npy -o out.npy")
    halfpix("pad --pad 1 --value -1e9 --dtype fp32 --strict in.npy -o out.npy")
