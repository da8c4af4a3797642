"""halfpix warp-grid. The literal samples are those of PyTorch in float64."""

from pathlib import Path

import numpy as np
from commands import fails
from steps import close, f4, noise, refuses, run, same, step


def test_each_mode_and_padding_gives_pytorchs_samples():
    x = f4([[1, 2, 4, 8], [16, 32, 64, 128]])
    np.save("grid.npy", f4([[[-0.375, -0.25], [0.875, 0.625], [-1.625, 0.25], [2.375, -1.875]]]))
    for options, want in {
        "": [8.3125, 84, 0, 0],
        "--align-corners": [12.83594, 95.60938, 0.64844, 0],
        "--padding border": [8.3125, 128, 12.25, 8],
        "--padding reflection": [8.3125, 128, 21.4375, 11.59375],
        "--padding symmetric": [8.3125, 128, 21.4375, 11.59375],
        "--padding reflection --align-corners": [12.83594, 95.60938, 20.10156, 14.65234],
        "--mode bicubic": [8.09438, 101.816, -0.50359, 0],
        "--mode bicubic --padding border": [6.87256, 143.8175, 12.60156, 8],
        "--mode bicubic --padding reflection --align-corners": [
            10.71746,
            113.40923,
            20.99049,
            13.24473,
        ],
        "--mode nearest": [2, 128, 0, 0],
        "--mode nearest --padding reflection": [2, 128, 32, 2],
    }.items():
        close(step(f"warp-grid --grid grid.npy {options}", x), [want], 128)


def test_a_map_reaches_the_same_borders_as_pad_in_either_layout():
    x = noise(2, 3, 4)
    rows, columns = np.mgrid[-8:11, -9:13]
    np.save("last.npy", f4(np.dstack([columns, rows])))
    np.save("first.npy", f4([[columns, rows]]))
    for border in "constant --value 3,4", "replicate", "reflect", "symmetric", "circular":
        want = step(f"pad --pad 9,8 --mode {border}", x)
        same(step(f"warp-grid --map last.npy --padding {border}", x), want)
        same(step(f"warp-grid --map first.npy --mode bicubic --padding {border}", x), want)
    np.save("ties.npy", f4([[[0.5, 0], [1.5, 0], [2.5, 0]]]))
    same(step("warp-grid --map ties.npy --mode nearest", x), x[:, :1, [0, 2, 2]])


def test_a_flow_is_added_to_each_pixels_position_and_zero_flow_changes_nothing():
    x = noise(3, 5, 7)
    np.save("zero.npy", np.zeros((2, 5, 7), "f4"))
    for mode in "nearest", "bilinear", "bicubic":
        same(step(f"warp-grid --flow zero.npy --mode {mode}", x), x)
    flow = np.tile(f4([2, -1]), (5, 7, 1))
    flow[2, 2, 0] = 1e10
    Path("in.flo").write_bytes(b"PIEH" + np.array([7, 5], "<i4").tobytes() + flow.tobytes())
    want = np.roll(x, (1, -2), (1, 2))
    want[:, 2, 2] = 0
    same(step("warp-grid --flow in.flo --padding circular", x, says="warning: .* 1 "), want)


def test_invalid_positions_give_value_in_every_padding_and_one_warning_with_their_count():
    np.save("map.npy", f4([[[np.nan, 0], [0, np.inf], [-2e9, 0], [1, 0]]]))
    x = f4([[1, 2]])
    for padding in "zeros", "border", "reflection", "circular":
        command = f"warp-grid --map map.npy --value 9 --padding {padding}"
        same(step(command, x, says=r"\Ahalfpix: warning: [^\n]* 3 [^\n]*\n\Z"), [[9, 9, 9, 2]])
    same(step(f"{command} -q", x), [[9, 9, 9, 2]])
    np.save("in.npy", x)
    run(f"{command} --strict in.npy -o out.npy", says=" 3 ", status=1)
    assert not Path("out.npy").exists()


def test_quarter_turns_are_exact_and_counter_clockwise():
    x = noise(2, 6, 6)
    for turns in -1, 0, 1, 2, 7:
        for mode in "bilinear", "bicubic":
            same(
                step(f"warp-grid --rotate {90 * turns} --mode {mode}", x),
                np.rot90(x, turns, (1, 2)),
            )
    same(step("warp-grid --rotate 90 --size 3x6", x[:, :3]), np.rot90(x[:, :3], 1, (1, 2)))


def test_affine_maps_outputs_to_inputs_and_homography_inputs_to_outputs():
    x = noise(4, 8)
    same(step("warp-grid --affine -1,0,0,0,1,0", x), x[:, ::-1])
    same(step("warp-grid --affine 1,0,1/2,0,1,0 --padding circular", x), np.roll(x, -2, 1))
    same(step("warp-grid --affine 1,0,0,0,1,0 --size 2x2 --align-corners", x), x[::3, ::7])
    same(
        step("warp-grid --homography 1,0,3,0,1,1,0,0,1 --padding circular", x),
        np.roll(x, (1, 3), (0, 1)),
    )
    matrix = np.array([[1.1, 0.2, -1], [-0.1, 0.9, 0.5], [0.01, -0.02, 1]])
    rows, columns = np.mgrid[:5, :6]
    back = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(matrix).T
    ramp = f4(np.mgrid[:16, :16][::-1])
    got = step(
        f"warp-grid --homography {','.join(map(str, matrix.flat))} --size 6x5 --padding border",
        ramp,
    )
    close(got, (back[..., :2] / back[..., 2:]).clip(0, 15).transpose(2, 0, 1), 15)


def test_one_grid_serves_a_batch_or_each_item_has_its_own():
    x, grids = noise(2, 3, 5, 5), noise(2, 4, 6, 2)
    for name, grid in {"both": grids, "0": grids[0], "1": grids[1:]}.items():
        np.save(name, grid)
    each = step("warp-grid --grid both.npy", x)
    for i in 0, 1:
        same(each[i], step(f"warp-grid --grid {i}.npy", x)[i])
    refuses("warp-grid --grid both.npy", noise(3, 3, 5, 5), "both.npy", grids.shape, (3, 3, 5, 5))
    np.save("wide.npy", noise(4, 6, 3))
    for option in "grid", "map", "flow":
        refuses(f"warp-grid --{option} wide.npy", x, "wide.npy", (4, 6, 3), x.shape)
    refuses("warp-grid --grid absent.npy", x, "absent.npy")


def test_a_volume_takes_a_grid_of_three_coordinates():
    x = noise(1, 2, 2, 2, 2)
    np.save("grid.npy", f4([[[[[0, 0, 0], [1, -1, -1], [-1, -1, 1]]]]]))
    want = np.stack([x.mean((2, 3, 4), "f8"), x[..., 0, 0, 1], x[..., 1, 0, 0]], -1)[
        :, :, None, None
    ]
    close(step("warp-grid --grid grid.npy --align-corners", x), want, abs(x).max())
    same(
        step("warp-grid --grid grid.npy --align-corners --mode nearest", x)[..., 1:],
        f4(want[..., 1:]),
    )
    refuses("warp-grid --grid grid.npy --mode bicubic", x, "volume", "bilinear or nearest")
    refuses("warp-grid --grid grid.npy", x[0], (1, 1, 1, 3, 3), x[0].shape)


def test_an_fp16_grid_draws_a_warning_only_where_it_is_too_coarse():
    np.save("grid.npy", np.zeros((1, 1, 2), "f2"))
    same(step("warp-grid --grid grid.npy", np.ones((2, 500), "f4")), [[1]])
    same(
        step(
            "warp-grid --grid grid.npy",
            np.ones((2, 4000), "f4"),
            says="warning: .*grid.npy is fp16",
        ),
        [[1]],
    )


def test_wrong_options_of_warp_grid_are_usage_errors():
    for options, pattern in {
        "--mode nearest": "needs --grid, --map, --flow, --affine, --homography, --rotate or --lens",
        "--grid=": "expected FILE",
        "--grid grid.npy --rotate 1": "not both",
        "--affine 1,0,0,0,1": "expected 6 numbers, not 5",
        "--homography 1,0,0,0,1,0": "expected 9 numbers, not 6",
        "--homography 1,2,3,2,4,6,0,0,1": "singular",
        "--homography 0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9": "singular",
        "--rotate inf": "out of range",
        "--grid grid.npy --size 4x4": "--size has no effect",
        "--flow flow.npy --align-corners": "--align-corners has no effect",
        "--rotate 5 --padding border --value 1": "--value has no effect",
        "--rotate 5 --indexed --mode bilinear": "blend the labels",
    }.items():
        fails(2, pattern, f"warp-grid {options} in.npy -o out.npy")


def test_lens_moves_pixels_along_the_radius_and_takes_only_a_whole_calibration():
    x = f4([np.arange(9) ** 2])
    same(step("warp-grid --lens 2,2,4,0,-0.125,0,0,0", x)[0, ::2], [4, 5.25, 16, 33.25, 36])
    x = noise(2, 9, 11).astype("f2")
    same(step("warp-grid --lens 7.3,9.1,4.7,3.9,0,0,0,0,0 --mode bicubic", x), x)
    for options, says in {
        "1,1,0,0,0": "expected fx,fy,cx,cy,k1,k2,p1,p2",
        "1,1,0,0,0,0,0,0,0,0": "expected fx",
        "0,1,0,0,0,0,0,0": "cannot be 0",
        "1,1,0,0,0,0,0,0 --size 4x4": "--size .*--lens",
    }.items():
        run(f"warp-grid --lens {options} in.npy -o out.npy", says=says, status=2)
