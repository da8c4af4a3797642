#!/usr/bin/env bats
load common
load batch_common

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

# half FILE: cuts it so that it opens, and fails while it is decoded.
half() {
  truncate -s $(($(stat -c %s "$1") / 2)) "$1"
}

@test "--skip-failed gives the stack of the other inputs, in a file or a pipe" {
  for i in 1 2 4 5 7 9; do halfpix fill --shape 3,150,150 --uniform 0,1 --seed $i -o $i.jpg; done
  for i in 0 6; do halfpix fill --shape 3,400,150 --uniform 0,1 -o $i.jpg; done
  half 0.jpg
  half 4.jpg
  half 9.jpg
  echo junk >3.jpg
  for format in npy raw; do
    stack=(halfpix convert-fp32 --stack -f "$format" -j 3)
    "${stack[@]}" {1,2,5,7}.jpg -o wanted
    fails 1 '4 done, 0 skipped, 6 failed' "${stack[@]}" {0..9}.jpg --skip-failed -o all --manifest m.jsonl
    cmp all wanted
    [[ $(column index m.jsonl) == "null 0 1 null null 2 null 3 null null" ]]
    [[ $(jq -r 'select(.index) | .output_hash' m.jsonl | uniq) == "$(hash_of all)" ]]
    "${stack[@]}" {0..9}.jpg --skip-failed -o - | cmp - wanted
    ((PIPESTATUS[0] == 1))
    "${stack[@]}" {1,2,5,7}.jpg --skip-failed -o all
    cmp all wanted
  done
  run -0 --separate-stderr halfpix convert-fp32 {1,2}.jpg --stack --skip-failed -n -o all.npy
  [[ $output == all.npy ]]
  run -1 --separate-stderr halfpix convert-fp32 {8,1,2}.jpg --stack --skip-failed -n -o all.npy
  [[ $output == all.npy ]]
  fails 1 'every input failed' halfpix convert-fp32 {0,3,4}.jpg --stack --skip-failed -o none.npy
  [[ ! -e none.npy && $(listing .) != *.tmp* ]]
  TMPDIR=absent fails 1 'absent: .*set TMPDIR' halfpix convert-fp32 {1,2}.jpg --stack --skip-failed -o -
}

@test "a resumed stack tries its failed inputs again, and is skipped only if it matches its lines" {
  pictures in/{a,c}.png
  echo junk >in/b.png
  stack=(halfpix convert-fp16 in --stack --skip-failed --skip-existing --manifest m.jsonl -o all.npy)
  run -1 "${stack[@]}"
  run -1 "${stack[@]}"
  [[ $(column index m.jsonl) == "0 null 1" ]]
  pictures in/b.png
  "${stack[@]}"
  cp m.jsonl whole.jsonl
  cp all.npy whole.npy
  "${stack[@]}"
  [[ $(column status m.jsonl) == "skipped skipped skipped" && $(column index m.jsonl) == "0 1 2" ]]
  same_lines m.jsonl whole.jsonl
  printf changed | dd of=all.npy bs=1 seek=500 conv=notrunc status=none
  "${stack[@]}"
  cmp all.npy whole.npy
  cmp m.jsonl whole.jsonl
  for name in all.npy all.bin; do
    halfpix convert-fp16 in --stack -o $name
    cp $name wanted
    run -0 halfpix convert-fp16 in --stack -o $name --skip-existing -n
    [[ $output == "" ]]
    truncate -s -1 $name
    halfpix convert-fp16 in --stack -o $name --skip-existing
    cmp $name wanted
  done
}
