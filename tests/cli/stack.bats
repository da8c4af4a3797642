#!/usr/bin/env bats
load common
load batch_common

@test "a stack holds the single results in input order, in a file or a pipe" {
  pictures in/{00..19}.png
  inputs=(in/1*.png in/0*.png)
  for options in "" "--layout hwc" "--depth 8" "--dtype fp16"; do
    read -ra extra <<<"$options"
    command=(halfpix resize --size 150x200 "${inputs[@]}" "${extra[@]}" -j 3)
    "${command[@]}" -f npy -o each/
    "${command[@]}" --stack -o all.npy
    "${command[@]}" --stack -o - | cmp - all.npy
    "${command[@]}" --stack -o all.bin
    py 'want = np.stack([np.load(f"each/{i % 20:02}.npy") for i in range(10, 30)])
got = np.load("all.npy")
assert got.dtype == want.dtype and np.array_equal(got, want)
assert open("all.bin", "rb").read() == want.tobytes()'
  done
}

@test "planes gain a channel axis, and batches of any length are joined" {
  py 'for name, shape in dict(p=(5, 6), q=(1, 5, 6), a=(3, 2, 5, 6), b=(1, 2, 5, 6), c=(2, 5, 6)).items():
    np.save(name, np.random.default_rng(ord(name)).random(shape, "f4"))'
  halfpix convert-fp32 p.npy q.npy --stack -o planes.npy
  halfpix pad --pad 0 p.npy q.npy --stack --squeeze -o squeezed.npy
  halfpix pad --pad 0 a.npy b.npy c.npy a.npy --stack -o joined.npy
  py 'p, q, a, b, c = (np.load(name + ".npy") for name in "pqabc")
assert np.array_equal(np.load("planes.npy"), [p[None], q])
assert np.array_equal(np.load("squeezed.npy"), [p, q[0]])
assert np.array_equal(np.load("joined.npy"), np.concatenate([a, b, c[None], a]))'
  fails 1 'a.npy: .*3 items' halfpix pad --pad 0 c.npy a.npy --stack -o no.npy
}

@test "any failure leaves no stack, an old one untouched, and no line that says ok" {
  pictures in/{b,d}.png
  echo junk >in/a.png
  halfpix pad --pad 1 in/b.png -o in/c.png
  halfpix convert-fp16 in/b.png -o in/e.npy
  mkdir out
  run -1 halfpix pad --pad 0 in --stack -o out/all.npy --manifest m.jsonl
  [[ $output == *"in/a.png: "* && $output == *"in/c.png: "*"(3, 14, 18)"*"(3, 12, 16)"* ]]
  [[ $output == *"in/e.npy: "*fp16* && $(listing out) == "" ]]
  [[ $(column status m.jsonl) == "failed failed failed failed failed" ]]
  echo old >out/all.npy
  run -1 halfpix pad --pad 0 in/b.png in/a.png --stack -o out/all.npy
  [[ $(listing out) == all.npy && $(<out/all.npy) == old ]]
}

@test "a stack that cannot be written is named once" {
  pictures in/{a..f}.png
  for path in absent/all.npy /dev/full; do
    run -1 halfpix pad --pad 0 in --stack -f npy -o $path
    [[ ${#lines[@]} == 2 && ${lines[0]} == "halfpix: $path: cannot write"* ]]
  done
  halfpix convert-fp32 in/a.png -o in/z.npy
  fails 1 'would replace' halfpix pad --pad 0 in --stack -o in/z.npy
}

@test "a stack is checked by item, and skipped only while its inputs are the same" {
  pictures in/{a,b}.png
  stack() { halfpix convert-fp16 in --stack "$@"; }
  stack -o all.npy --manifest m.jsonl
  stack --check m.jsonl
  [[ $(stack -o all.npy -n) == all.npy ]]
  stack -o all.npy --manifest m.jsonl --skip-existing
  [[ $(column status m.jsonl) == "skipped skipped" ]]
  rm in/a.png
  stack -o all.npy --manifest m.jsonl --skip-existing
  [[ $(halfpix info --json all.npy | jq -c .shape) == "[1,3,12,16]" ]]
}

@test "an input that misfits a side input does not end a stack's other inputs" {
  pictures in/{a,b}.png
  py 'np.save("operand", np.zeros((5, 7), "f4"))'
  run -1 halfpix combine --op add --with operand.npy in --stack -o all.npy
  [[ $(grep -c '(5, 7)' <<<"$output") == 2 ]]
}
