#!/usr/bin/env bats
# What --skip-existing trusts, and runs that replace their inputs.
load common
load batch_common

teardown() {
  jobs -pr | xargs -r kill
}

@test "an output that is not the one of its line is made again" {
  pictures in/{a,b}.png in/{c,d}.jpg
  halfpix convert-fp32 in/a.png -o in/e.npy
  halfpix convert-fp32 in/b.png -o in/f.npy
  halfpix resize --size 64x in -o out/ --manifest 64.jsonl
  mv out 64
  halfpix resize --size 128x in -o out/ --manifest whole.jsonl
  cp -r out whole
  cp 64.jsonl m.jsonl
  halfpix resize --size 128x in -o out/ --manifest m.jsonl --skip-existing
  cmp m.jsonl whole.jsonl
  cp 64/{b.png,d.jpg,f.npy} out/
  run -0 halfpix resize --size 128x in -o out/ --manifest m.jsonl --skip-existing -n
  [[ ${lines[*]} == "out/b.png out/d.jpg out/f.npy" ]]
  halfpix resize --size 128x in -o out/ --manifest m.jsonl --skip-existing
  [[ $(column status m.jsonl) == "skipped ok skipped ok skipped ok" ]]
  diff -r whole out
  same_lines m.jsonl whole.jsonl
}

@test "inputs that are replaced behind a slow one are not done twice" {
  pictures in/{b,c,d}.png first.png
  halfpix resize --scale 0.5 in -o whole/
  mkfifo in/a.png
  batch=(halfpix resize --scale 0.5 in/{a,b,c,d}.png -o in/ --force --manifest m.jsonl -j 2)
  "${batch[@]}" 3>&- &
  await cmp -s in/d.png whole/d.png
  kill -KILL $!
  wait $! || (($? == 137))
  mv first.png in/a.png
  "${batch[@]}" --skip-existing
  diff -r -x a.png in whole
  [[ $(column name m.jsonl) == "a.png b.png c.png d.png" ]]
  [[ $(column status m.jsonl) == "ok skipped skipped skipped" ]]
}

@test "a replaced input is skipped, done or failed by its hash, and its line outlasts mistakes" {
  pictures in/{a,b,c}.png other/x.png
  cp -r in originals
  options=(-o in/ --force --manifest m.jsonl)
  halve() { halfpix resize --scale 0.5 "$@" "${options[@]}" --skip-existing; }
  halve in
  cp -r in whole
  cp m.jsonl whole.jsonl
  [[ $(column input_hash m.jsonl) == "$(hash_of originals/a.png) "* ]]
  cp originals/b.png in/
  cp other/x.png in/c.png
  for _ in 1 2; do fails 1 'in/c.png: it is neither the original nor' halve in; done
  cmp in/c.png other/x.png
  cp whole/c.png in/
  halve in/a.png
  run -1 halve inn
  run -1 halfpix crop --size 1x1 --max-pixels 1 in "${options[@]}"
  halfpix pad --pad 1 other -o out/ --manifest m.jsonl
  halve in
  truncate -s -1 m.jsonl
  halve in
  diff -r in whole
  same_lines m.jsonl whole.jsonl
}

@test "an input that release 1.0 replaced is not done again, even if it has changed since" {
  pictures in/{a,b}.png edited.png
  halve=(halfpix resize --scale 0.5 in -o in/ --force --manifest m.jsonl --skip-existing)
  "${halve[@]}"
  cp -r in whole
  jq -c 'del(.index, .output_bytes, .output_hash, .input_hash, .recipe)' m.jsonl >old.jsonl
  mv old.jsonl m.jsonl
  for _ in 1 2; do
    cp edited.png in/b.png
    for _ in 1 2; do fails 1 'in/b.png: it is neither the original nor' "${halve[@]}"; done
    cmp in/b.png edited.png
    cp whole/b.png in/
    "${halve[@]}"
    diff -r in whole
  done
}

@test "no input is replaced unless its line has been written" {
  pictures in/{0..9}.png
  cp -r in originals
  halfpix resize --scale 0.5 in -o whole/
  batch=(halfpix resize --scale 0.5 in -o in/ --force --manifest m.jsonl --skip-existing)
  limited() (ulimit -f 1 && "$@")
  fails 1 'cannot write the manifest.*left as it was' limited "${batch[@]}" -j 1
  cmp in/9.png originals/9.png
  "${batch[@]}"
  diff -r in whole
}

@test "replacing inputs is refused where a step could run twice" {
  pictures top/in/{a,in/a}.png mask.png
  ln -s in/a.png top/link.png
  ln -s a.png top/in/in/link.png
  cp -a top before
  refused() { fails 2 "$1" halfpix "${@:2}" --force; }
  resume=(--skip-existing --manifest m.jsonl)
  refused 'add --manifest' pad --pad 1 top/in -o top/in --skip-existing
  refused 'add --manifest' pad --pad 1 top/in -o top/in --skip-existing --manifest - -n
  refused 'would replace top/in/a.png' pad --pad 1 --files-from <(echo top/in/a.png) \
    --stack -f npy -o top/in/a.png "${resume[@]}"
  refused 'would replace mask.png' combine --op add --with mask.png top/in/a.png -o mask.png "${resume[@]}"
  refused 'are one file' pad --pad 1 top/in/in -o top/in/in
  refused 'would replace top/in/a.png' pad --pad 1 -r top/in -o top "${resume[@]}"
  diff -r before top
  [[ ! -e m.jsonl ]]
}

@test "a replaced file is not done again when it is given under another name" {
  pictures top/in/{a,b}.png
  resume=(--force --skip-existing --manifest "$PWD/m.jsonl")
  halfpix pad --pad 1 top/in -o top/in "${resume[@]}"
  cp -a top once
  for _ in first second; do
    (cd top && fails 1 "already the result that replaced '[ab].png'" \
      halfpix pad --pad 1 -r . -o ./ "${resume[@]}")
  done
  halfpix pad --pad 1 top/in -o top/in "${resume[@]}"
  diff -r once top
}

@test "hard links to one input are each replaced once" {
  pictures in/a.png
  ln in/a.png in/b.png
  halfpix pad --pad 1 in -o whole/
  for _ in 1 2; do halfpix pad --pad 1 in -o in/ --force --manifest m.jsonl --skip-existing; done
  diff -r in whole
}
