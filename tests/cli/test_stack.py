"""The samples of a stack."""

from pathlib import Path

import numpy as np
from datasets import (
    column,
    encoded,
    write,
)
from steps import f4, noise, npy, run, same, step


def test_a_stack_holds_the_single_results_in_input_order_in_a_file_or_a_pipe():
    for i in range(20):
        write(f"in/{i:02}.png", encoded())
    order = [i % 20 for i in range(10, 30)]
    inputs = " ".join(f"in/{i:02}.png" for i in order)
    for options in "", "--layout hwc", "--depth 8", "--dtype fp16":
        command = f"resize --size 150x200 {inputs} {options} -j 3"
        run(f"{command} -f npy -o each/")
        want = np.stack([np.load(f"each/{i:02}.npy") for i in order])
        run(f"{command} --stack -o all.npy")
        same(np.load("all.npy"), want)
        assert run(f"{command} --stack -o -") == Path("all.npy").read_bytes()
        run(f"{command} --stack -o all.bin")
        assert Path("all.bin").read_bytes() == want.tobytes()


def test_planes_gain_a_channel_axis_and_batches_of_any_length_are_joined():
    p, q, a, b, c = (
        noise(5, 6),
        noise(1, 5, 6),
        noise(3, 2, 5, 6),
        noise(1, 2, 5, 6),
        noise(2, 5, 6),
    )
    for name, array in zip("pqabc", (p, q, a, b, c), strict=True):
        np.save(name, array)
    same(step("convert-fp32 p.npy q.npy --stack"), np.stack([p[None], q]))
    same(step("pad --pad 0 p.npy q.npy --stack --squeeze"), np.stack([p, q[0]]))
    run("pad --pad 0 a.npy b.npy c.npy a.npy --stack -o joined.npy")
    same(np.load("joined.npy"), np.concatenate([a, b, c[None], a]))
    same(step("pad --pad 0 a.npy b.npy c.npy a.npy --stack"), np.load("joined.npy"))
    run("pad --pad 0 c.npy a.npy --stack -o no.npy", says="a.npy: .*3 items", status=1)


def test_an_input_that_misfits_a_side_input_does_not_end_a_stacks_other_inputs():
    write("in/a.png", encoded()), write("in/b.png", encoded()), np.save("operand", noise(5, 7))
    run(
        "combine --op add --with operand.npy in --stack -o all.npy",
        says=r"a.png.*\(5, 7\).*\n.*b.png.*\(5, 7\)",
        status=1,
    )


def test_skip_failed_joins_batches_and_moves_the_items_up_when_the_header_shrinks():
    a, c, d, plane = noise(3, 2, 5, 6), noise(4, 2, 5, 6), noise(1, 2, 5, 6), noise(1, 5, 6)
    for name, array in {
        "a": a,
        "c": c,
        "d": d,
        "plane": plane,
        "misfit": noise(7, 2, 6, 6),
        "dot": f4([[7]]),
    }.items():
        np.save(name, array)
    write("b.npy", npy(noise(2, 2, 5, 6))[:300])

    def stacked(rest):
        run(
            f"pad --pad 0 {rest} --stack --skip-failed -o all.npy --manifest m.jsonl",
            says="b.npy",
            status=1,
        )
        return np.load("all.npy")

    same(stacked("b.npy a.npy misfit.npy c.npy d.npy"), np.concatenate([a, c, d]))
    assert column("index") == [None, 0, None, 3, 7]
    same(stacked("b.npy plane.npy --squeeze"), plane[0])
    assert stacked("dot.npy b.npy --squeeze").tolist() == 7
