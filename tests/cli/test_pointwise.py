"""halfpix crop, normalize and combine, against NumPy."""

import numpy as np
from commands import fails
from steps import f4, noise, photo, planes, refuses, same, step


def test_crop_centres_its_window_rounding_half_to_even_or_puts_it_at_a_corner():
    x = noise(2, 1, 3, 9, 7)
    same(step("crop --size 4x4", x), x[..., 2:6, 2:6])
    same(step("crop --size 6x2", x), x[..., 4:6, 0:6])
    same(step("crop --size 7x9", x), x)
    same(step("crop --size 2x3 --at 5,6", x.astype("f2")), x[..., 6:, 5:].astype("f2"))
    refuses("crop --size 8x9", x, "8x9", "7x9")
    refuses("crop --size 2x3 --at 6,6", x, "2x3", "6,6", "7x9")


def test_normalize_subtracts_divides_and_clamps_in_that_order_however_they_are_given():
    x = noise(2, 3, 4, 5)
    mean, std = f4([0.1, 0.2, 0.3])[:, None, None], f4([0.7, 3, -0.9])[:, None, None]
    command = "normalize --clamp -1,1/2 --std 0.7,3,-0.9 --mean 0.1,0.2,0.3"
    same(step(command, x), ((x - mean) / std).clip(-1, 0.5))
    same(step("normalize --std 255", x), x / np.float32(255))
    same(step("normalize --mean 0.1", x), x - np.float32(0.1))
    same(step("normalize --clamp 0,inf", f4([[-1, np.nan, 5]])), [[0, np.nan, 5]])
    refuses("normalize --mean 1,2", x, "--mean", "2 values", x.shape)
    refuses("normalize --std 1,2,3,4", x, "--std", "4 values", x.shape)


def test_the_matrix_comes_first_has_a_row_per_new_channel_and_sums_halves_in_fp32():
    x = f4([1, 10, 100])[:, None, None]
    same(step("normalize --mean 1,2 --matrix '1,2,3;0,0,-1'", x).ravel(), [320, -102])
    same(step("normalize --matrix '1;2'", f4([[3]])), [[[3]], [[6]]])
    same(
        step("normalize --matrix 1,1,1", np.array([2048, 1, 1], "f2")[:, None, None]),
        np.full((1, 1, 1), 2050, "f2"),
    )
    refuses("normalize --matrix '1,2;3,4'", x, (2, 2), x.shape)


@np.errstate(all="ignore")
def test_each_operation_of_combine_is_numpys_with_nan_and_infinities():
    values = f4([-np.inf, -1.5, 0, 0.3, 7, np.inf, np.nan])
    x, y = np.meshgrid(values, values)
    np.save("y.npy", y)
    for op in [
        "add",
        "subtract",
        "multiply",
        "divide",
        "minimum",
        "maximum",
        "less",
        "greater",
        "equal",
    ]:
        same(step(f"combine --op {op} --with y.npy", x), f4(getattr(np, op)(x, y)))
        same(step(f"combine --op {op} --with -3/2", x), f4(getattr(np, op)(x, f4(-1.5))))


def test_the_operand_broadcasts_to_the_inputs_shape_and_never_the_other_way():
    x = noise(2, 3, 4, 5)
    for shape in (), (5,), (4, 1), (3, 1, 1), (2, 1, 1, 1), (1, 3, 4, 5), (2, 1, 4, 1):
        y = np.asarray(noise(*shape))
        np.save("y.npy", y)
        same(step("combine --op subtract --with y.npy", x), x - y)
    for shape in (3,), (3, 3, 4, 5), (2, 2, 3, 4, 5), (0,):
        np.save("y.npy", noise(*shape))
        refuses("combine --op add --with y.npy", x, "y.npy", shape, x.shape)
    np.save("y.npy", f4([1, 2, 3]))
    last = noise(6, 7, 3)
    same(step("combine --op add --with y.npy --input-layout hwc", last), last + f4([1, 2, 3]))


def test_the_operand_may_be_an_image_and_is_not_rounded_to_a_half():
    image, mask = photo("in.png", 6, 5), photo("mask.png", 6, 5, "L")
    same(step("combine --op multiply --with mask.png in.png"), planes(image) * planes(mask))
    x = noise(20, 20).astype("f2")
    same(step("combine --op multiply --with 0.1", x), (f4(x) * np.float32(0.1)).astype("f2"))


def test_wrong_options_of_crop_normalize_and_combine_are_usage_errors():
    for options, pattern in {
        "crop --at 1,1": "crop needs --size",
        "crop --size 2x2 --at 1": "expected X,Y",
        "crop --size 2x2 --at -1,0": "--at '-1,0'",
        "crop --size 2x": "expected a size",
        "normalize": "needs --matrix, --mean, --std or --clamp",
        "normalize --std 1,0,1": "divide by 0",
        "normalize --clamp 1,0": "the lower first",
        "normalize --clamp 1": "expected 2 numbers",
        "normalize --matrix 1,2;3": "rows differ in length",
        "combine --op add": "combine needs --with",
        "combine --with 1": "combine needs --op",
        "combine --op add --with 1e999": "out of range",
        "combine --op add --with 12abc": "neither a file nor one number",
        "combine --op add --with -1,2,3": "neither a file nor one number",
        "combine --op add --with=": "expected FILE",
    }.items():
        fails(2, pattern, f"{options} in.npy -o out.npy")
    fails(1, "^halfpix: 0001.png: ", "combine --op add --with 0001.png in.npy -o out.npy")
