#!/usr/bin/env bats
# Manifests, digests and --check.
load common
load batch_common

digest_of() {
  halfpix info --json "$@" | jq -r .digest
}

@test "info prints the digest of every lossless output, and --check accepts it" {
  pictures photo.png
  halfpix fill --shape 9,7 --uniform 0,1 -o plane.npy
  halfpix fill --shape 2,3,4,9,7 --uniform 0,1 -o volume.npy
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

@test "--check takes the format, layout and type from each line, and writes nothing" {
  pictures in/{a.png,b.jpg}
  halfpix fill --shape 5 --uniform 0,9 -o vector.npy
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
    '{"version":1,"name":"set",\n"images":[]}' '\0\0\0\030ftypmp42\n' '\0\0null}\n' '[]'; do
    printf %b "$text" | tee before >coco.json
    fails 2 'coco.json: .*not a manifest' "${batch[@]}" --manifest coco.json
    fails 2 'coco.json: .*not a manifest' "${batch[@]}" --manifest coco.json --skip-existing
    cmp before coco.json
  done
  "${batch[@]}" --manifest whole.jsonl
  for text in '' '{"vers' '{"version":1,"name":"a.p' '\0\0\0' '{"version":1,"na\0\0'; do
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
    [[ $(column name m.jsonl) == "a.png z.png inn b.png aa.png" ]]
    run -1 halfpix pad --pad 1 in -o out/ --manifest m.jsonl --skip-existing
    [[ $(column status m.jsonl) == "skipped skipped failed" ]]
  done
  halfpix pad --pad 1 other -o out/ --manifest m.jsonl --skip-existing
  [[ $(column name m.jsonl) == "a.png b.png z.png c.png" ]]
  halfpix pad --pad 1 in/b.png -o out/ --manifest m.jsonl --skip-existing
  [[ $(column name m.jsonl) == b.png ]]
  halfpix pad --pad 1 other -o out/ --manifest m.jsonl
  [[ $(column name m.jsonl) == c.png ]]
}
