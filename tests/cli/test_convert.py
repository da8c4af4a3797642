"""halfpix convert-fp16 and convert-fp32, against NumPy."""

import numpy as np
from commands import fails
from steps import f4, noise, photo, planes, refuses, same, step


def test_every_half_widens_exactly_and_comes_back():
    halves = np.arange(65536, dtype="u2").view("f2")
    same(step("convert-fp32", halves), halves.astype("f4"))
    same(step("convert-fp16", halves.astype("f4")), halves)
    assert np.signbit(step("convert-fp16", f4([-0.0, -1e-30]))).all()


def test_ties_go_to_even_among_the_subnormals_too():
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype("f4")
    ties = (halves[:-1] + halves[1:]) / 2
    x = np.stack([np.nextafter(ties, f4(0)), ties, np.nextafter(ties, f4(np.inf)), -ties])
    same(step("convert-fp16", x), x.astype("f2"))


def test_overflow_draws_one_warning_with_the_count_and_clip_prevents_it():
    x = f4([65519, 65520, -1e9, np.inf, np.nan])
    says = r"\Ahalfpix: warning: [^\n]* 2 [^\n]*--clip[^\n]*\n\Z"
    same(step("convert-fp16", x, says), np.array([65504, np.inf, -np.inf, np.inf, np.nan], "f2"))
    same(step("convert-fp16 --clip", x), np.array([65504, 65504, -65504, 65504, np.nan], "f2"))
    same(step("convert-fp16 --clip", np.array([-np.inf], "f2")), np.array([-65504], "f2"))


def test_on_their_own_they_take_any_rank_and_shape_with_no_limit_on_pixels():
    for shape in (), (0,), (5,), (3, 0, 2), (9, 9, 3), (2, 1, 2, 1, 2, 3, 2), (2**22 + 1,):
        x = np.asarray(noise(*shape))
        same(step("convert-fp16 --max-pixels 4", x), x.astype("f2"))
    same(step("convert-fp16 then convert-fp32", x[:7]), x[:7].astype("f2").astype("f4"))
    refuses("convert-fp16 then pad --pad 1", noise(5), (5,))


def test_images_and_integers_are_scaled_by_a_true_division():
    image = photo("in.png", 40, 30)
    same(step("convert-fp32 in.png"), planes(image))
    same(step("convert-fp16 in.png"), planes(image).astype("f2"))
    deep = np.arange(65536, dtype="u2")
    same(step("convert-fp32", deep), deep / np.float32(65535))
    same(step("convert-fp32 --unscaled", deep), f4(deep))
    same(step("convert-fp32", np.array([-3, 70000], "i8")), [-3, 70000])
    fails(2, "convert-fp32 has no option --clip", "convert-fp32 --clip in.png -o out.npy")
