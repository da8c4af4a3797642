"""Reading .npy and .flo."""

from pathlib import Path

import numpy as np
from commands import fails
from imagefiles import flo, noise, npy, npy_of, refused, result, same


def test_every_type_byte_order_memory_order_and_version_reads_right_from_a_file_or_a_pipe():
    for number, code in enumerate(
        ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"]
    ):
        values = np.random.default_rng(number).uniform(
            0 if code[0] in "ub" else -100, 100, (2, 3, 5, 7)
        )
        values *= {"b1": values > 50, "u2": 600, "u4": 4e7, "u8": 1e17, "i8": 9e16}.get(code, 1)
        for count, (order, memory) in enumerate(["<C", ">C", "<F", ">F"]):
            array = values.astype(order + code, order=memory)
            wanted = array.astype("f4") / np.float32({"u1": 255, "u2": 65535}.get(code, 1))
            warning = "large integers" if code in ("u4", "u8", "i8") else ""
            data = npy(array, (1 + count % 3, 0))
            got = result(data, "resize --scale 1", piped=(number + count) % 2, warning=warning)
            assert got.dtype == ("f2" if code == "f2" else "f4"), code
            same(got, wanted, (order, code, memory))


def test_fortran_order_holds_at_every_rank_in_both_layouts_and_over_many_bands():
    for shape in [(), (0,), (5,), (3, 0, 2), (2, 3, 2, 4, 5), (2, 1, 3, 1, 2, 3, 2), (3, 300, 411)]:
        array = np.asarray(noise(*shape)).astype("f8", order="F")
        same(result(npy(array)), array)
    array = noise(300, 411, 3).astype("f4", order="F")
    same(
        result(npy(array), "pad --pad 0 --input-layout hwc --layout chw"), array.transpose(2, 0, 1)
    )


def test_old_and_hand_made_headers_are_read():
    for header in [
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }         \n",
        '{"shape":(2,3,),"fortran_order":False,"descr":"f4"}',
        "{u'fortran_order': False,\n u'shape': ( 2 , 3 ), u'descr': u'=f4'}".ljust(65535),
    ]:
        same(result(npy_of(header, np.arange(6, dtype="f4").tobytes())), np.arange(6).reshape(2, 3))


def test_a_long_pipe_is_read_as_it_comes_and_its_end_is_still_checked():
    array = noise(3, 2, 700, 600).astype("f4")
    data = npy(array)
    same(result(data, piped=True), array)
    same(result(data, "crop --size 9x9 --at 5,6", piped=True), array[..., 6:15, 5:14])
    rows = array.reshape(1200, 700, 3)
    same(result(npy(rows), "pad --pad 0 --input-layout hwc", piped=True), rows)
    same(result(data + b"x", piped=True, warning="more data"), array)
    refused(data[:-1], "truncated", piped=True)


def test_arrays_that_are_no_numbers_or_no_image_are_refused_with_the_reason():
    for array, cause in [
        (np.array([{}], object), "pickled"),
        (np.zeros((2, 2), "c8"), "complex"),
        (np.zeros((2, 2), "f4,i2"), "structured"),
        (np.zeros((2, 2), "U3"), "'<U3' is not read"),
        (np.zeros((2, 2), "M8[s]"), "is not read"),
        (np.zeros(5), "(5,) is no image"),
        (np.zeros((1,) * 6), "is no image"),
        (np.zeros((3, 0)), "empty"),
        (np.zeros((9, 9, 3)), "--input-layout"),
        (np.zeros((2, 9, 9, 1)), "--input-layout"),
    ]:
        refused(npy(array), cause)


def test_broken_files_are_refused():
    data = npy(np.zeros((3, 5), "f4"))
    for length in (3, 7, 11, 60, 128, len(data) - 1):
        refused(data[:length], "truncated", piped=length % 2)
    refused(data[:6] + b"\4" + data[7:], "version 4")
    start = "{'descr': '<f4', 'fortran_order': False"
    for end in ["}", "", ", 'shape': (-1, 2)}", ", 'shape': (1.5,)}", ", 'shape': (1,), 'x': 1}"]:
        refused(npy_of(start + end, bytes(64)), "header is corrupt")
    refused(npy_of(start + f", 'shape': {(1,) * 65}}}", bytes(4)), "header is corrupt")
    same(result(data + data, warning="more data"), np.zeros((3, 5)))


def test_a_flo_is_flow_for_warp_grid_with_huge_values_unknown():
    image, flow = noise(4, 6).astype("f4"), np.zeros((4, 5, 2))
    flow[..., 0], flow[2, 3, 1] = 1, 1.7e9
    wanted = image[:, 1:].copy()
    wanted[2, 3] = -1
    Path("f.flo").write_bytes(flo(flow))
    same(result(npy(image), "warp-grid --flow f.flo --value -1", warning="1 invalid"), wanted)
    same(result(flo(flow)), flow.astype("f4").transpose(2, 0, 1))
    for broken, cause in [(flo(flow)[:-1], "truncated"), (b"PIEH" + b"\xff" * 16, "corrupt")]:
        Path("f.flo").write_bytes(broken)
        refused(npy(image), cause, "warp-grid --flow f.flo")


def test_fp64_values_that_overflow_fp32_are_counted_in_a_warning():
    array = np.ones((3, 200, 300))
    array[1, 7, :4] = np.inf, np.nan, 3.4028235e38, -np.inf
    array[:, 150, 9] = np.finfo("f8").min
    with np.errstate(over="ignore"):
        wanted = array.astype("f4")
    for stored in [array, array.astype(">f8", order="F")]:
        got = result(
            npy(stored), "resize --scale 1", warning="3 finite fp64 values overflowed fp32"
        )
        assert np.array_equal(got, wanted, equal_nan=True)


def test_a_format_of_floats_that_is_not_read_gets_advice_that_keeps_them():
    for start in b"#?RADIANCE", b"SIMPLE  =", b"\x89HDF":
        Path("floats").write_bytes(start + b" and more")
        fails(1, "does not read; save its samples with numpy.save", "info floats")
    Path("floats").write_bytes(b"\xff\x0a and more")
    fails(1, "JPEG XL.*TIFF if it holds floats", "info floats")
