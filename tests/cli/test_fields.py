"""resize --ignore and --vectors."""

import numpy as np
from PIL import Image
from steps import close, f4, noise, photo, refuses, run, same, step


def test_ignore_averages_the_other_samples_and_leaves_a_hole_where_there_are_none():
    for dtype in "f4", "f2":
        for hole in 0, np.nan, -9999, np.inf:
            x = np.array([[hole, 4, hole, hole, 1, 2]], dtype)
            got = step(f"resize --size 3x1 --mode area --ignore={hole}", x)
            same(got, np.array([[4, hole, 1.5]], dtype))
    same(step("resize --size 6x1 --ignore 0", f4([[4, 0, 0]])), [[4, 4, 4, 0, 0, 0]])
    for width, want in (1024, 5), (1025, 0):
        same(
            step("resize --size 1x1 --mode area --ignore 0", f4([[5] + [0] * (width - 1)])),
            [[want]],
        )
    x = noise(2, 30, 40)
    close(
        step("resize --size 9x50 --ignore 77", x), step("resize --size 9x50 --mode bilinear", x), 5
    )
    Image.fromarray(np.array([[255, 10, 255, 255]], "u1")).save("in.png")
    for option in "1", "255 --unscaled":
        run(f"resize --size 2x1 --mode area --ignore {option} in.png -o out.png")
        assert Image.open("out.png").tobytes() == bytes([10, 255])


def test_vectors_scales_x_and_y_with_the_sides_and_nothing_else():
    flow = np.ones((3, 4, 8), "f4") * f4([4, -2, 7])[:, None, None]
    for mode in "nearest", "area", "bilinear --ignore nan":
        for dtype in "f4", "f2":
            got = step(f"resize --size 16x2 --mode {mode} --vectors", flow.astype(dtype))
            same(got, np.ones((3, 2, 16), dtype) * np.array([8, -1, 7], dtype)[:, None, None])
    x = f4([[[3, 3, -512, -512]], [[1, -512, -512, -512]]])
    same(
        step("resize --size 2x2 --mode area --ignore=-512 --vectors", x)[:, 0],
        [[1.5, -512], [2, -512]],
    )
    for option in "", "--ignore 0":
        step(
            f"resize --scale 2 --vectors {option}",
            np.full((2, 1, 1), 4e4, "f2"),
            "8 finite values overflowed",
        )


def test_ignore_and_vectors_refuse_what_they_cannot_mean():
    refuses("resize --scale 2 --vectors", noise(1, 4, 4), "--vectors", "(1, 4, 4)")
    photo("in.png", 4, 4, "RGBA")
    run("resize --scale 2 --ignore 0 in.png -o out.png", says="--straight-alpha", status=1)
    run("resize --scale 2 --ignore 0 --straight-alpha in.png -o out.png")
    for options, says in {
        "--ignore 0 --mode bicubic": "bilinear or area, not bicubic",
        "--ignore 0,1": "--ignore '0,1'",
        "--ignore 0 --linear": "--ignore .*--linear",
        "--ignore 0 --indexed": "--ignore .*--indexed",
        "--ignore 0 --fast-decode": "--fast-decode .*--ignore",
        "--vectors --exact pillow": "--vectors .*--exact",
        "--vectors --keep-type": "--vectors .*--keep-type",
    }.items():
        run(f"resize --scale 2 {options} in.png -o out.png", says=says, status=2)
