#!/usr/bin/env bats
# Where output goes and in what form, the common options that shape it, and --bench.
load common
load steps

@test "the extension in any case picks the format, and -f overrides it" {
  check <<'EOF'
photo("in.png", 8, 8)
PNG, JPEG, NPY = b"\x89PNG", b"\xff\xd8", b"\x93NUMPY"
for output, magic in {"a.PNG": PNG, "a.jpg": JPEG, "a.JPEG": JPEG, "a.Npy": NPY,
                      "b.png -f npy": NPY, "plain --format jpeg": JPEG}.items():
    run(f"pad --pad 1 in.png -o {output}")
    assert open(output.split()[0], "rb").read().startswith(magic), output
EOF
  fails 2 'out.gif: .*-f FORMAT' halfpix pad --pad 1 in.png -o out.gif
  fails 2 'no output' halfpix pad --pad 1 in.png
  fails 2 'no input' halfpix pad --pad 1 -o out.png
}

@test "a pipe or a directory gets npy from tensor work, and otherwise the input's format" {
  check <<'EOF'
import os
photo("in.jpg", 8, 8)
jpeg = open("in.jpg", "rb").read()
for command in ("convert-fp32", "normalize --mean 1", "combine --op add --with 1 then pad --pad 1",
                "pad --pad 1 --dtype fp32"):
    assert run(f"{command} - -o -", jpeg).startswith(b"\x93NUMPY"), command
png = run("pad --pad 0 - -o -", jpeg)
assert png.startswith(b"\x89PNG")
same(np.array(Image.open(io.BytesIO(run("pad --pad 0 - -o -", png)))), np.array(Image.open("in.jpg")))
assert run("pad --pad 0 - -o - -f jpeg", png).startswith(b"\xff\xd8")
run("pad --pad 1 in.jpg -o out/")
run("convert-fp16 in.jpg -o out")
run("pad --pad 1 in.jpg -o out -f raw")
assert sorted(os.listdir("out")) == ["in.bin", "in.jpg", "in.npy"]
EOF
}

@test "a side input may come from standard input, which is read only once" {
  halfpix fill --shape 2,2 --value 2 -o in.npy
  halfpix fill --shape 2 --value 3 -o - | halfpix combine --op multiply --with - in.npy -o out.npy
  py 'assert np.load("out.npy").tolist() == [[6, 6], [6, 6]]'
  fails 2 'standard input' halfpix combine --op add --with - - -o out.npy </dev/null
  fails 1 '^halfpix: standard input: ' halfpix pad --pad 1 - -o out.npy </dev/null
}

@test "raw output is the bare little-endian samples" {
  check <<'EOF'
x = rng.random((2, 3, 4, 5), "f4")
for options, want in {"": x, "--dtype fp16": x.astype("<f2"), "--layout hwc": x.transpose(0, 2, 3, 1),
                      "--depth 8": np.rint(x * 255).astype("u1"),
                      "--depth 16": np.rint(x * 65535).astype("<u2")}.items():
    assert run(f"pad --pad 0 {options} - -o - -f raw", npy(x)) == want.tobytes(), options
    run(f"pad --pad 0 {options} - -o out.bin", npy(x))
    assert open("out.bin", "rb").read() == want.tobytes(), options
EOF
}

@test "integers are clamped and rounded to even, with NaN as 0" {
  check <<'EOF'
same(step("pad --pad 0 --depth 8", f4([[-1, np.nan, 0.5, 2, np.inf]])), np.array([[0, 0, 128, 255, 255]], "u1"))
same(step("pad --pad 0 --depth 8 --unscaled", f4([[0.5, 1.5, 2.5, 300]])), np.array([[0, 2, 2, 255]], "u1"))
same(step("pad --pad 0 --depth 16", np.array([[1, 255]], "u1")), np.array([[257, 65535]], "u2"))
EOF
}

@test "a result keeps its input's rank and layout unless told otherwise" {
  check <<'EOF'
x = noise(6, 7, 3)
refuses("pad --pad 1", x, x.shape, "--input-layout")
same(step("pad --pad 1,0 --input-layout hwc", x), np.pad(x, [(0, 0), (1, 1), (0, 0)]))
same(step("pad --pad 1,0 --input-layout chw", x), np.pad(x, [(0, 0), (0, 0), (1, 1)]))
same(step("pad --pad 0 --input-layout hwc --layout chw", x), x.transpose(2, 0, 1))
same(step("convert-fp16 --input-layout hwc --layout chw", x), x.transpose(2, 0, 1).astype("f2"))
volume = noise(2, 3, 4, 5, 6)
same(step("pad --pad 0 --layout hwc", volume), volume.transpose(0, 2, 3, 4, 1))
for shape, options, want in (((5, 6), "--layout hwc", (5, 6)), ((3, 5, 6), "--batch-axis", (1, 3, 5, 6)),
                             ((3, 5, 6), "--batch-axis --layout hwc", (1, 5, 6, 3)),
                             ((2, 3, 5, 6), "--batch-axis", (2, 3, 5, 6)),
                             ((1, 3, 1, 6), "--squeeze", (3, 6)), ((1, 1), "--squeeze", ())):
    assert step(f"pad --pad 0 {options}", noise(*shape)).shape == want, options
EOF
}

@test "--channels converts as Pillow does" {
  check <<'EOF'
for mode in "L", "LA", "RGB", "RGBA":
    image = photo("in.png", 20, 20, mode)
    for ours, theirs in ("gray", "L"), ("rgb", "RGB"), ("rgba", "RGBA"):
        same(step(f"convert-fp32 --channels {ours} in.png"), planes(image.convert(theirs)))
    same(step("convert-fp32 --channels bgr in.png"), planes(image.convert("RGB"))[::-1])
EOF
}

@test "options for a format that is not being written are usage errors" {
  fails 2 '--quality has no effect' halfpix pad --pad 1 --quality 50 in.png -o out.png
  fails 2 '--chroma has no effect' halfpix pad --pad 1 --chroma 444 in.png -o out.npy
  fails 2 '--compression has no effect' halfpix pad --pad 1 --compression small in.png -o out.jpg
  fails 2 '--layout has no effect' halfpix pad --pad 1 --layout hwc in.png -o out.png
  fails 2 '--straight-alpha has no effect' halfpix pad --pad 1 --straight-alpha in.png -o out.png
  fails 2 '--depth 16' halfpix pad --pad 1 --depth 16 in.png -o out.jpg
}

@test "so are options that the rest of the command leaves nothing to do" {
  local -a words
  while read -ra words; do
    fails 2 "${words[-1]} has no effect" halfpix "${words[@]}"
  done <<'EOF'
resize --scale 2 --mode nearest in.png -o out.png --straight-alpha
resize --scale 2 --indexed in.png -o out.png --straight-alpha
warp-grid --rotate 2 --mode nearest in.png -o out.png --straight-alpha
resize --scale 2 --bench 1 in.png --force
fill --shape 2,2 --value 1 -o out.npy --force
fill --shape 2,2 --value 1 -o out.npy --unscaled
EOF
  halfpix resize --scale 2 --mode nearest 'then' warp-grid --rotate 2 --straight-alpha \
    "$TESTDATA/card.png" -o out.png
  run -0 halfpix fill --shape 1,2 --value 65 --unscaled --depth 8 -f raw -o -
  [[ $output == AA ]]
}

@test "--batch-axis leaves raw samples as they are, and shows in the manifest's shape" {
  halfpix crop --size 4x2 "$TESTDATA/card.png" -o plain.bin
  halfpix crop --size 4x2 "$TESTDATA/card.png" -o batch.bin --batch-axis --manifest m.jsonl
  cmp plain.bin batch.bin
  [[ $(jq -c .shape m.jsonl) == '[1,3,2,4]' ]]
}

@test "a dry run checks --device, and an option's file has a name" {
  fails 2 "--device 'gpu'" halfpix pad --pad 1 -n --device gpu "$TESTDATA/card.png" -o out.png
  for option in --files-from --check --manifest; do
    fails 2 "$option '': expected FILE" halfpix pad --pad 1 "$option" '' in.png -o out/
  done
}

@test "success is silent, -v says a line, and an input is replaced only with --force" {
  halfpix fill --shape 2,2 --value 1 -o in.npy
  run -0 halfpix pad --pad 1 in.npy -o out.npy
  [[ -z $output ]]
  run -0 halfpix pad --pad 1 -v in.npy -o out.npy
  [[ $output == 'halfpix: in.npy -> out.npy'*'(4, 4)' ]]
  fails 1 '--force' halfpix pad --pad 1 in.npy -o ./in.npy
  halfpix pad --pad 1 --force in.npy -o in.npy
  cmp in.npy out.npy
}

@test "--bench prints one line of JSON, and -o gets the result" {
  check <<'EOF'
import json, os
photo("in.png", 40, 30)
os.environ["HALFPIX_ISA"] = "scalar"
for output in "", "-o out.npy":
    (line,) = run(f"resize --scale 2 then convert-fp16 --bench 3 -j 2 in.png {output}").splitlines()
    figures = json.loads(line)
    assert 0 < figures.pop("min_ms") <= figures.pop("median_ms")
    assert figures == {"device": "cpu", "isa": "scalar", "threads": 2}
same(np.load("out.npy"), step("resize --scale 2 then convert-fp16 in.png"))
EOF
  fails 2 "--bench '0'" halfpix resize --scale 2 --bench 0 in.png
  fails 2 'standard output' halfpix resize --scale 2 --bench 1 in.png -o -
}
