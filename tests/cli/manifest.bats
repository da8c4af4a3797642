#!/usr/bin/env bats
# Manifests, digests and --check.
load common
load batch_common

digest_of() {
  halfpix info --json "$@" | jq -r .digest
}

@test "a line per input, in order, with every key" {
  pictures in/{a.png,c.jpg}
  echo junk >in/b.png
  run -1 halfpix resize --size 8x3 in -o out/ --manifest out/m.jsonl -j 3
  [[ $(head -1 out/m.jsonl) == '{"version":1,"name":"a.png","input":"in/a.png","output":"out/a.png","status":"ok","error":null,"format":"png","layout":"chw","shape":[3,3,8],"dtype":"uint8","digest":"'$(digest_of out/a.png)'","transform":[0.5,0.25,0.0,0.0],"grid":null,"index":null,"output_bytes":'$(stat -c %s out/a.png)',"output_hash":"'$(hash_of out/a.png)'","input_hash":null,"images":null,"part_of":null,"member":null,"frame":null,"item":null}' ]]
  [[ $(column status out/m.jsonl) == "ok failed ok" && $(column format out/m.jsonl) == "png null jpeg" ]]
  [[ $(column error out/m.jsonl) == "null the file is no PNG"* ]]
}

@test "the digest is the one that the manual defines" {
  py 'rng = np.random.default_rng(0)
for name, shape in [("f4", (3, 37, 29)), ("f2", (5000,)), ("u1", (2, 4096)), ("u2", ())]:
    array = (200 * rng.random(shape) + np.zeros(shape)).astype(name)
    if name[0] == "f":
        array.flat[7], array.flat[2999] = np.nan, -np.nan
    np.save(name, array)
np.save("empty", np.zeros((0, 3), "f4"))'
  for file in *.npy; do
    [[ $(digest_of "$file") == $(py 'import ctypes, sys
class Hash(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]
function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits_withSeed
function.restype, function.argtypes = Hash, [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
def xxh3(data, seed):
    result = function(data, len(data), seed)
    return result.high << 64 | result.low
array = np.load(sys.argv[1])
if array.dtype.kind == "f":
    array[np.isnan(array)] = np.nan
data = array.tobytes()
total = sum(xxh3(data[at : at + 4096], at // 4096) for at in range(0, len(data), 4096)) % 2**128
words = [array.dtype.name.replace("float", "fp"), *map(str, array.shape), f"{total:032x}"]
print("%032x" % xxh3(" ".join(words).encode(), 0))' "$file") ]]
  done
}

@test "info prints the digest of every lossless output, and --check accepts it" {
  pictures photo.png
  py 'rng = np.random.default_rng(0)
np.save("plane", rng.random((9, 7), "f4"))
np.save("volume", rng.random((2, 3, 4, 9, 7), "f4"))'
  while read -r input size output options; do
    read -ra extra <<<"$options"
    halfpix resize --size "$size" "$input" -o "$output" "${extra[@]}" --manifest m.jsonl
    [[ $(column digest m.jsonl) == "$(digest_of "$output")" ]]
    [[ $(jq -c .shape m.jsonl) == "$(halfpix info --json "$output" | jq -c .shape)" ]]
    halfpix resize --size "$size" "$input" -o "$output" "${extra[@]}" --check m.jsonl -j 1
  done <<END
photo.png 701x503 o.png
photo.png 701x503 o.png --depth 16 --channels rgba
photo.png 701x503 o.npy
photo.png 701x503 o.npy --layout hwc --dtype fp16
photo.png 1x70000 o.npy --squeeze
photo.png 33x1 o.npy --batch-axis --depth 16
plane.npy 300x200 o.png
volume.npy 301x203 o.npy
volume.npy 301x203 o.npy --layout hwc
END
}

@test "a digest depends on neither threads, kernels, encoder nor how an array is read" {
  pictures photo.png
  digest() { halfpix resize --size 901x703 photo.png --manifest - "$@" | jq -r .digest; }
  want=$(digest -o o.png)
  [[ $(HALFPIX_ISA=scalar digest -o o.png -j 5) == "$want" ]]
  [[ $(digest -o o.png --compression small -j 1) == "$want" ]]
  [[ $(digest -o o.jpg --quality 10) == "$want" ]]
  [[ $(digest -o o.bin --depth 8) == "$want" && $(digest -o o.npy) != "$want" ]]
  halfpix convert-fp16 o.npy -o flat.npy --manifest flat.jsonl
  halfpix pad --pad 0 'then' convert-fp16 o.npy -o shaped.npy --manifest shaped.jsonl
  [[ $(column digest flat.jsonl) == "$(column digest shaped.jsonl)" ]]
}

@test "a manifest is JSON for any name, and --check and resuming find each again" {
  names=("${ODD_NAMES[@]}" $'latin\xe9.png' $'latin\xe8.png' $'bell\a.png')
  pictures "${names[@]/#/in/}"
  halfpix pad --pad 1 in -o out/ --manifest m.jsonl
  cp m.jsonl first.jsonl
  halfpix pad --pad 1 in -o out/ --manifest m.jsonl --skip-existing
  sed s/skipped/ok/ m.jsonl | cmp - first.jsonl
  py 'import json, os
lines = [json.loads(line.decode()) for line in open("m.jsonl", "rb")]
names = [bytes.fromhex(x["name_hex"]) if "name_hex" in x else x["name"].encode() for x in lines]
assert names == sorted(os.listdir(b"in")) and {x["status"] for x in lines} == {"skipped"}'
  halfpix pad --pad 1 in --check m.jsonl
}

@test "transform takes a spot to where its pixels went" {
  py 'y, x = np.indices((60, 80)) + 0.5
np.save("spot", np.exp(-((x - 36) ** 2 + (y - 30) ** 2) / 18) / (18 * np.pi))'
  while read -ra chain; do
    halfpix "${chain[@]}" spot.npy -o out.npy --manifest m.jsonl
    py 'import json
sx, sy, tx, ty = json.load(open("m.jsonl"))["transform"]
out = np.load("out.npy")
y, x = np.indices(out.shape) + 0.5
got = [(x * out).sum() / out.sum(), (y * out).sum() / out.sum(), out.sum()]
assert np.allclose(got, [sx * 36 + tx, sy * 30 + ty, sx * sy], atol=0.03), got'
  done <<END
pad --pad 3,0,-5,2
resize --size 200x90 then crop --size 150x70 --at 7,3 then pad --to 171x100
resize --scale 1.37 --mode bilinear then normalize --mean 0
resize --size 300x200 --mode bilinear --align-corners
END
  halfpix warp-grid --rotate 5 spot.npy -o out.npy --manifest m.jsonl
  [[ $(column transform m.jsonl) == null ]]
}

@test "--check takes the format, layout and type from each line, and writes nothing" {
  pictures in/{a.png,b.jpg}
  py 'np.save("vector", np.arange(5, dtype="f4"))'
  for options in "-f jpeg" "-f png --depth 16" "-f npy --layout hwc" "--dtype fp16" "-f raw"; do
    read -ra extra <<<"$options"
    halfpix resize --size 5x --fast-decode in -o out/ "${extra[@]}" --manifest m.jsonl
    rm -r out
    run -0 halfpix resize --size 5x --fast-decode in --check m.jsonl
    [[ $output == "" && ! -e out ]]
  done
  halfpix convert-fp16 vector.npy -o half.npy --manifest m.jsonl
  halfpix convert-fp16 vector.npy --check m.jsonl
}

@test "--check names what differs and what is missing on either side" {
  pictures in/{same,changed,gone}.png
  halfpix pad --pad 1 in -o out/ --manifest m.jsonl
  fails 1 '0 matched, 3 failed' halfpix pad --pad 1 --value 1 in --check m.jsonl
  mv in/gone.png in/new.png
  cp in/same.png in/changed.png
  run -1 halfpix pad --pad 1 in --check m.jsonl
  [[ $output == *"in/changed.png: its digest differs"* && $output == *"in/new.png: m.jsonl has no line"* ]]
  [[ $output == *"gone.png: it is missing"* && $output != *same.png* ]]
}

@test "shards' manifests concatenate, and a shard checks only its part" {
  pictures in/{10..29}.png
  halfpix pad --pad 1 in -o out/ --manifest whole.jsonl
  for i in 0 1 2; do halfpix pad --pad 1 in -o out/ --shard $i/3 --manifest part$i; done
  sort part? | cmp - whole.jsonl
  cat part? | halfpix pad --pad 1 in --check -
  halfpix pad --pad 1 in --check whole.jsonl --shard 1/3
  fails 1 'has no line' halfpix pad --pad 1 in --check part1
}

@test "a manifest may pass through Windows, and a broken one is named by line" {
  pictures in/{a,b}.png
  halfpix pad --pad 1 in -o out/ --manifest m.jsonl
  check() { halfpix pad --pad 1 in --check <(sed "$1" m.jsonl); }
  check '1s/^/\xef\xbb\xbf/; s/$/\r\n/; s/^{"version":1/{"note":[],"version":1.0/'
  fails 1 'line 2 is not JSON' check '2s/}//'
  fails 1 'line 1 is of version 2' check 's/"version":1/"version":2/'
  fails 1 'line 1 has no valid "dtype"' check s/uint8/int4/
  fails 1 'cannot write the manifest' halfpix pad --pad 1 in -o out/ --manifest /dev/full
}

@test "resuming keeps the digests of skipped files, and redoes those without a line" {
  pictures in/{a,b,c,d}.png
  halfpix pad --pad 1 in -o out/ --manifest whole.jsonl
  head -c -40 whole.jsonl >m.jsonl
  echo stale >out/d.png
  rm out/b.png
  halfpix pad --pad 1 in -o out/ --manifest m.jsonl --skip-existing
  [[ $(column status m.jsonl) == "skipped ok skipped ok" ]]
  sed s/skipped/ok/ m.jsonl | cmp - whole.jsonl
  [[ $(column digest m.jsonl) == *"$(digest_of out/d.png)" ]]
}

@test "a manifest is refused in the file that standard output gives the result to" {
  # shellcheck disable=SC2016
  fails 2 'name the same file' bash -c 'halfpix pad --pad 1 "$TESTDATA/card.png" -o - --manifest m >m'
  [[ ! -s m ]]
}

@test "a manifest that is the output under another spelling is refused before either exists" {
  mkdir sub
  ln -s out.npy link.jsonl
  for name in ./out.npy sub/../out.npy "$PWD/out.npy" link.jsonl; do
    fails 2 'name the same file' halfpix pad --pad 1 "$TESTDATA/card.png" -o out.npy --manifest "$name"
  done
  [[ ! -e out.npy ]]
  halfpix pad --pad 1 "$TESTDATA/card.png" -o out.npy --manifest sub/out.npy
}

@test "--manifest replaces no file but a manifest, even one that a kill or a power cut has left" {
  pictures in/a.png
  batch=(halfpix pad --pad 1 in -o out/)
  for text in '{"images":[]}' '{\n "version": 1\n}\n' '{"version":1,"name":"set"}' '{"info":' \
    '{"version":1,"name":"set",\n"images":[]}' '\0\0\0\030ftypmp42\n' '[]'; do
    printf %b "$text" | tee before >coco.json
    fails 2 'coco.json: .*not a manifest' "${batch[@]}" --manifest coco.json
    fails 2 'coco.json: .*not a manifest' "${batch[@]}" --manifest coco.json --skip-existing
    cmp before coco.json
  done
  "${batch[@]}" --manifest whole.jsonl
  for text in '' '{"vers' '{"version":1,"name":"a.p' '\0\0\0' '{"version":1,"na\0\0' '\0\0null}\n'; do
    printf %b "$text" >m.jsonl
    "${batch[@]}" --manifest m.jsonl --skip-existing
    cmp m.jsonl whole.jsonl
  done
}

@test "a mistyped or empty folder costs a manifest no line" {
  pictures in/{a,b}.png other/c.png
  mkdir empty
  echo junk >in/z.png
  run -1 halfpix pad --pad 1 in -o out/ --manifest whole.jsonl
  for resume in --skip-existing --quiet; do
    cp whole.jsonl m.jsonl
    run -0 halfpix pad --pad 1 empty -o out/ --manifest m.jsonl $resume
    cmp m.jsonl whole.jsonl
    run -1 halfpix pad --pad 1 inn -o out/ --manifest m.jsonl $resume
    run -1 halfpix pad --pad 1 inn --stack -o all.npy --manifest m.jsonl $resume
    head -3 m.jsonl | cmp - whole.jsonl
    run -1 halfpix pad --pad 1 in/b.png in/aa.png -o out/ --manifest m.jsonl $resume
    [[ $(column name m.jsonl) == "a.png b.png aa.png" ]]
    run -1 halfpix pad --pad 1 in -o out/ --manifest m.jsonl --skip-existing
    [[ $(column status m.jsonl) == "skipped skipped failed" ]]
  done
  halfpix pad --pad 1 other -o out/ --manifest m.jsonl --skip-existing
  [[ $(column name m.jsonl) == "a.png b.png c.png" ]]
  halfpix pad --pad 1 in/b.png -o out/ --manifest m.jsonl --skip-existing
  [[ $(column name m.jsonl) == b.png ]]
  halfpix pad --pad 1 other -o out/ --manifest m.jsonl
  [[ $(column name m.jsonl) == c.png ]]
}

@test "every kept type is recorded, checked, resumed and stacked" {
  types=(bool fp16 fp32 fp64 int16 int32 int64 int8 uint16 uint32 uint64 uint8)
  mkdir in
  py 'import sys
for name in sys.argv[1:]:
    dtype = np.dtype(name.replace("fp", "float"))
    noise = np.random.default_rng(0).integers(0, 2 if name == "bool" else 256, (2, 9, 40 * dtype.itemsize))
    np.save("in/" + name, noise.astype("u1").view(dtype))' "${types[@]}"
  step=(halfpix resize --scale 2 --keep-type)
  for format in raw npy; do
    batch=("${step[@]}" in -f "$format" -o "$format/" --manifest m.jsonl)
    "${batch[@]}"
    [[ $(column dtype m.jsonl) == "${types[*]}" ]]
    "${step[@]}" in --check m.jsonl
    cp -r "$format" "whole-$format"
    truncate -s -1 "$format"/*64.*
    fails 0 '3 done, 9 skipped' "${batch[@]}" --skip-existing -v
    truncate -s -1 "$format"/*16.*
    fails 0 '3 done, 9 skipped' "${step[@]}" in -f "$format" -o "$format/" --skip-existing -v
    diff -r "$format" "whole-$format"
  done
  diff <(halfpix info --json --keep-type npy/* | jq .digest) <(jq .digest m.jsonl)
  fails 1 'in/int64.npy: .* int64 .*add --keep-type' halfpix resize --scale 2 in --check m.jsonl
  cp in/uint64.npy in/int64.npy
  cp in/fp16.npy in/fp32.npy
  fails 1 '10 matched, 2 failed' "${step[@]}" in --check m.jsonl

  for type in bool int8 fp64; do
    run -1 "${step[@]}" absent.npy in/{$type,uint32,$type}.npy --stack --skip-failed -o all.npy
    py 'import sys
one, both = np.load(f"npy/{sys.argv[1]}.npy"), np.load("all.npy")
assert (both.dtype, both.shape, both.tobytes()) == (one.dtype, (2, *one.shape), 2 * one.tobytes())' $type
  done
}

@test "a digest takes every fp64 NaN for the same" {
  py 'for name, bits in dict(a=0x7ff8 << 48, b=0xfff0 << 48 | 1, inf=0x7ff0 << 48).items():
    np.save(name, np.full((2, 2), bits, "u8").view("f8"))'
  halfpix pad --pad 0 --keep-type {a,b,inf}.npy -o out/ --manifest m.jsonl
  read -r a b inf <<<"$(column digest m.jsonl)"
  [[ $a == "$b" && $a != "$inf" ]]
}
