"""halfpix resize. The literal samples are those of PyTorch in float64, and of OpenCV."""

import numpy as np
from commands import fails
from PIL import Image
from steps import close, f4, noise, photo, planes, refuses, run, same, step


def test_each_rule_gives_its_size():
    for (w, h), sizes in {
        (10, 4): {
            "--size 3x7": (3, 7),
            "--size 5x": (5, 2),
            "--size x3": (8, 3),
            "--size x1": (2, 1),
            "--size 1x": (1, 1),
            "--scale 0.39": (3, 1),
            "--scale 3/2,2": (15, 8),
            "--scale 0.001": (1, 1),
            "--short 3": (7, 3),
            "--fit 7x7": (7, 3),
            "--cover 7x7": (18, 7),
            "--fit 20x20 --no-enlarge": (10, 4),
            "--fit 5x5 --no-enlarge": (5, 2),
            "--size 5x9 --no-enlarge": (10, 4),
        },
        (4, 10): {"--short 3": (3, 7), "--size 1x": (1, 2), "--cover 1x1": (1, 2)},
    }.items():
        for rule, size in sizes.items():
            assert step(f"resize {rule}", noise(h, w)).shape == size[::-1], rule


def test_each_mode_gives_pytorchs_samples():
    x = f4([[0, 16, 8, 64, 32, 4, 48]])
    for options, want in {
        "": [5.0846, 11.54451, 52.37422, 18.79917, 33.69197],
        "--no-antialias": [3.008, 6.208, 64, 14.512, 39.584],
        "--align-corners": [0, 8.25, 64, 10.875, 48],
        "--mode bilinear": [5.33333, 11.55556, 48, 19.55556, 33.33333],
        "--mode bilinear --no-antialias": [3.2, 11.2, 64, 20.8, 39.2],
        "--mode bilinear --antialias --no-antialias": [3.2, 11.2, 64, 20.8, 39.2],
        "--mode bilinear --align-corners": [0, 12, 64, 18, 48],
        "--mode area": [8, 12, 34.66667, 18, 26],
        "--mode nearest": [0, 16, 8, 32, 4],
        "--mode nearest-exact": [0, 8, 64, 32, 48],
    }.items():
        close(step(f"resize --size 5x1 {options}", x), [want], 64)
        close(step(f"resize --size 1x5 {options}", x.T).T, [want], 64)
    by_factor = "resize --scale 0.5 --mode bilinear --no-antialias"
    close(step(by_factor, x), [[8, 36, 18]], 64)
    close(step(f"{by_factor} --recompute-scale", x), [[10.66667, 64, 18.66667]], 64)


def test_the_antialiased_filters_are_pillows_in_floats_and_with_exact_in_bytes():
    x = noise(23, 31)
    for mode in "bilinear", "bicubic", "lanczos":
        theirs = Image.Resampling[mode.upper()]
        for size in (9, 40), (50, 7):
            command = f"resize --size {size[0]}x{size[1]} --mode {mode}"
            close(step(command, x), Image.fromarray(x).resize(size, theirs), abs(x).max())
            want = photo("in.png", 31, 23).resize(size, theirs)
            same(step(f"{command} --exact pillow in.png"), planes(want))


def test_exact_pillow_mode_nearest_exact_breaks_ties_as_pillow_does_and_only_moves_samples():
    command = "resize --exact pillow --mode nearest-exact --size"
    for size in (7, 21), (21, 49), (45, 3), (14, 28):
        x = noise(28, 14)
        same(
            step(f"{command} {size[0]}x{size[1]}", x), np.array(Image.fromarray(x).resize(size, 0))
        )
        want = photo("in.png", 14, 28, "RGBA").resize(size, 0)
        same(step(f"{command} {size[0]}x{size[1]} in.png"), planes(want))
    x = np.arange(1000, 1002, dtype="i4")[None]
    want = np.array(Image.fromarray(x).resize((7, 1), 0))
    same(step(f"{command} 7x1 --keep-type", x), want)
    assert (step("resize --mode nearest-exact --size 7x1 --keep-type", x) != want).any()


def test_exact_torchvision_settles_a_tie_as_pytorchs_kernel_for_that_size_does():
    x = np.array([[0, 1]], "f4")
    for height, zeros in (81, 24), (82, 23):
        got = step(f"resize --exact torchvision --mode nearest-exact --size 47x{height}", x)
        assert got[0].tolist() == [0] * zeros + [1] * (47 - zeros)


def test_exact_torchvision_gives_torchvisions_bytes_where_they_are_not_pillows():
    x = np.array(
        [
            [33, 135, 234, 107, 222, 166, 200],
            [222, 32, 4, 7, 246, 68, 218],
            [108, 73, 190, 163, 70, 29, 203],
        ],
        "u1",
    )
    want = np.array([[115, 183, 190], [99, 100, 179], [98, 82, 139], [113, 139, 95]], "u1")
    same(step("resize --size 3x4 --exact torchvision --depth 8", x), want)
    assert (step("resize --size 3x4 --exact pillow --depth 8", x) != want).any()


def test_exact_opencv_gives_opencvs_bytes_and_exact_takes_neither_alpha_nor_volumes():
    x = np.array([[0, 255, 7, 90], [13, 200, 101, 54], [255, 3, 77, 128]], "u1")
    want = np.array([[42, 131, 76], [43, 143, 67], [107, 109, 83], [213, 40, 119]], "u1")
    same(step("resize --size 3x4 --exact opencv --depth 8", x), want)
    same(step("resize --size 3x4 --exact opencv", f4(x / 255 + 0.001)), want / np.float32(255))
    photo("in.png", 4, 4, "RGBA")
    run(
        "resize --size 2x2 --exact pillow in.png -o out.png",
        says="in.png: .*--channels rgb",
        status=1,
    )
    refuses("resize --size 2x2 --exact opencv", noise(1, 1, 2, 4, 4), "volume")


def test_an_axis_that_keeps_its_size_is_copied_and_floats_are_not_clamped():
    x = f4([[np.nan, 1, np.inf, -0.0, 1e-40]] * 2)
    for options in "--size 5x2", "--size 5x2 --mode lanczos", "--scale 1.1 --no-antialias":
        assert step(f"resize {options}", x).tobytes() == x.tobytes()
    same(step("resize --size 5x1 --mode bilinear", x)[:, :3], x[:1, :3])
    edge = step("resize --size 16x1", f4([[0, 0, 1, 1]]))
    assert edge.min() < 0 and edge.max() > 1


def test_volumes_resize_on_three_axes_and_trilinear_antialiases_only_when_asked():
    x = noise(2, 2, 4, 6, 8)
    means = x.reshape(2, 2, 2, 2, 3, 2, 4, 2).mean((3, 5, 7), "f8")
    close(step("resize --scale 0.5 --mode trilinear", x), means, abs(x).max())
    close(step("resize --size 4x3x2 --mode area", x), means, abs(x).max())
    same(
        step("resize --scale 0.5 --mode trilinear --antialias", x),
        step("resize --scale 0.5 --mode bilinear", x),
    )
    same(step("resize --scale 1,1,2 --mode nearest", x), x.repeat(2, 2))
    for options in "--size 4x3", "--size 4x", "--scale 0.5,0.5", "--short 3":
        assert step(f"resize {options}", x).shape == (2, 2, 4, 3, 4)
    for options in "--scale 2 --mode trilinear", "--size 2x2x2", "--scale 1,1,1":
        refuses(f"resize {options}", x[0], "needs a volume", x[0].shape)


def test_colour_is_weighted_by_alpha_unless_straight_alpha_is_given():
    Image.frombytes("RGBA", (2, 1), bytes([255, 0, 0, 255, 0, 255, 0, 0])).save("in.png")
    same(step("resize --size 1x1 --mode bilinear in.png").ravel(), [1, 0, 0, 0.5])
    same(
        step("resize --size 1x1 --mode bilinear --straight-alpha in.png").ravel(),
        [0.5, 0.5, 0, 0.5],
    )
    Image.new("LA", (2, 1), (200, 0)).save("clear.png")
    same(step("resize --size 1x1 clear.png").ravel(), [0, 0])


def test_linear_blends_light_and_leaves_alpha_alone():
    half = 1.055 * 0.5 ** (1 / 2.4) - 0.055
    close(step("resize --size 1x1 --linear", f4([[0, 1]])), [[half]], 1)
    Image.frombytes("LA", (2, 1), bytes([0, 0, 255, 255])).save("in.png")
    close(step("resize --size 1x1 --linear --straight-alpha in.png").ravel(), [half, 0.5], 1)


def test_indexed_resizes_labels_without_blending_them_and_keeps_the_palette():
    mask = photo("in.png", 9, 6).quantize(7)
    mask.save("mask.png")
    run("resize --size 3x2 --indexed mask.png -o out.png")
    out = Image.open("out.png")
    same(np.array(out), np.array(mask)[1::3, 1::3])
    assert out.getpalette()[:21] == mask.getpalette()[:21]


def test_wrong_options_of_resize_are_usage_errors():
    for options, pattern in {
        "--mode area": "needs --size, --scale, --short, --fit, --cover, "
        "--fit-or-cover, --area or --buckets",
        "--size 4x4 --short 4": "not both",
        "--size 224": "224x224.*224x .*--short 224",
        "--fit 224": "224x224",
        "--size 0x4": "at least 1",
        "--size x": "expected a size",
        "--size 4x4x": "expected a size",
        "--size 4xx4": "expected a size",
        "--size 4x4x4x4": "expected a size",
        "--size -4x4": "expected a size",
        "--cover 4x": "expected a size",
        "--scale 0": "above 0",
        "--scale 1,-1": "above 0",
        "--scale 1,1,1,1": "one to three",
        "--scale nan": "out of range",
        "--size 4x4 --recompute-scale": "--recompute-scale has no effect",
        "--size 4x4 --mode lanczos --no-antialias": "--no-antialias .*lanczos",
        "--size 4x4 --exact pillow --indexed": "--exact .*--indexed",
        "--size 4x4 --mode nearest --antialias": "--antialias .*nearest",
        "--size 4x4 --align-corners --antialias": "--antialias .*--align-corners",
        "--size 4x4 --align-corners --mode nearest-exact": "--align-corners .*nearest",
        "--size 4x4 --align-corners --mode area": "--align-corners .*area",
        "--size 4x4 --align-corners --mode lanczos": "--align-corners .*lanczos",
        "--size 4x4 --exact pillow --mode area": "bilinear, bicubic or lanczos, not area",
        "--size 4x4 --exact torchvision --mode area": "bilinear, bicubic or lanczos, not area",
        "--size 4x4 --exact torchvision --no-antialias": "--no-antialias .*torchvision",
        "--size 4x4 --exact opencv --mode bicubic": "bilinear, not bicubic",
        "--size 4x4 --exact opencv --antialias": "--antialias .*opencv",
        "--size 4x4 --exact pillow --no-antialias": "--no-antialias .*pillow",
        "--size 4x4 --exact pillow --linear": "--linear .*pillow",
        "--size 4x4 --mode nearest --linear": "--linear has no effect",
        "--size 4x4 --indexed --mode bilinear": "blend the labels",
    }.items():
        fails(2, pattern, f"resize {options} in.npy -o out.npy")


def test_no_antialias_states_what_nearest_and_area_do_and_the_later_of_the_two_options_counts():
    x = noise(3, 9, 11)
    for mode in "nearest", "nearest-exact", "area":
        command = f"resize --size 4x4 --mode {mode}"
        same(step(f"{command} --antialias --no-antialias", x), step(command, x))
    command = "resize --size 4x4 --mode lanczos"
    same(step(f"{command} --no-antialias --antialias", x), step(command, x))
