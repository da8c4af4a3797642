#!/usr/bin/env bats
# Which files a batch takes, and where their outputs go.
load common
load batch_common

@test "a batch gives the bytes of single runs, on any number of threads" {
  pictures in/{a,b,c}.png in/d.jpg
  for threads in 1 2 7; do
    run -0 halfpix resize --size 9x7 in -o "out$threads/" -j $threads
    [[ $output == "" && $(listing "out$threads") == "a.png b.png c.png d.jpg" ]]
  done
  for name in a.png b.png c.png d.jpg; do
    halfpix resize --size 9x7 "in/$name" -o "$name"
    for threads in 1 2 7; do cmp "$name" "out$threads/$name"; done
  done
}

@test "a directory gives its images in byte order, and one warning for the rest" {
  pictures in/{b,B,a-z,é}.png in/a/x.png in/C.JPEG in/.hidden.png in/.git/y.png bare.png
  mv bare.png in/bare
  echo text | tee in/notes.txt in/labels.csv >in/.DS_Store
  mkfifo in/pipe.png
  run -0 --separate-stderr halfpix pad --pad 1 -rn in -o out/
  [[ ${lines[*]} == "out/B.png out/C.JPEG out/a-z.png out/a/x.png out/b.png out/bare out/é.png" ]]
  # shellcheck disable=SC2154
  [[ ${#stderr_lines[@]} == 1 && ! -e out ]]
  [[ ${stderr_lines[0]} == "halfpix: warning: in/labels.csv: 3 files "*" end in .csv, .txt or .png" ]]
  run -0 halfpix pad --pad 1 -q in -o out/
  [[ $output == "" && $(listing out) == "B.png C.JPEG a-z.png b.png bare é.png" ]]
  fails 1 'under --strict' halfpix pad --pad 1 --strict in -o out/
}

@test "a directory without images says so" {
  pictures in/deep/a.png
  run -0 halfpix pad --pad 1 in -o out/
  [[ $output == *"warning: in: "*"add -r"* ]]
  fails 1 'no input to stack' halfpix pad --pad 1 --stack in -o all.npy
}

@test "several arguments are led by their directories' own names" {
  pictures cats/{1,sub/2}.png pets/dogs/1.png lone/3.png
  halfpix pad --pad 1 -r cats/ pets/dogs lone/3.png -o out/
  [[ $(listing out) == "3.png cats/1.png cats/sub/2.png dogs/1.png" ]]
  (cd cats/sub && halfpix pad --pad 1 . .. -o ../../dots/)
  [[ $(listing dots) == "cats/1.png sub/2.png" ]]
}

@test "the extension is replaced only when the format changes" {
  pictures in/{a.jpeg,b.png,c.v2.JPG,liar.png}
  mv in/liar.png in/liar.jpeg
  halfpix pad --pad 1 in -f jpeg -o out/
  [[ $(listing out) == "a.jpeg b.jpg c.v2.JPG liar.jpg" ]]
  [[ $(halfpix pad --pad 1 in -f jpeg -n -o out/ | xargs) == "out/a.jpeg out/b.jpg out/c.v2.JPG out/liar.jpg" ]]
  halfpix convert-fp16 in -o half/
  [[ $(listing half) == "a.npy b.npy c.v2.npy liar.npy" ]]
}

@test "odd names pass through arguments, directories and lists" {
  pictures "${ODD_NAMES[@]/#/in/}"
  halfpix pad --pad 1 in -o walked/
  cd in
  halfpix pad --pad 1 -o ../named/ -- "${ODD_NAMES[@]}"
  printf '%s\0' "${ODD_NAMES[@]}" | halfpix pad --pad 1 --files-from - -0 -o ../listed/
  for name in "${ODD_NAMES[@]}"; do
    cmp "../walked/$name" "../named/$name"
    cmp "../walked/$name" "../listed/$name"
  done
  halfpix pad --pad 1 -n -0 -o x/ -- "${ODD_NAMES[@]}" | cmp - <(printf 'x/%s\0' "${ODD_NAMES[@]}")
}

@test "a list may come from Windows" {
  pictures 'in/a b.png' in/ž.png ./-c.png
  printf '\xef\xbb\xbfin/a b.png\r\n\r\nin/ž.png\r\n-c.png' >list.txt
  halfpix pad --pad 1 --files-from list.txt -o out/
  [[ $(listing out) == "-c.png in/a b.png in/ž.png" ]]
  iconv -f utf-8 -t utf-16 list.txt >wide.txt
  fails 1 'wide.txt: line 1 .*UTF-8' halfpix pad --pad 1 --files-from wide.txt -o none/
  fails 1 'absent.txt: cannot open' halfpix pad --pad 1 --files-from absent.txt -o none/
  fails 1 'lone CR' halfpix pad --pad 1 --files-from <(printf 'a.png\rb.png\r') -o none/
  [[ ! -e none ]]
  fails 0 'the list is empty' halfpix pad --pad 1 --files-from <(printf ' \r\n') -o out/
}

@test "blanks around a line are dropped, unless a file's name has them" {
  pictures a.png b.png ' b.png'
  printf '%s\n' $'  a.png \t' ' b.png' >list.txt
  halfpix pad --pad 1 --files-from list.txt -o out/
  [[ $(listing out) == " b.png a.png" ]]
  fails 1 'a.png : cannot open' halfpix pad --pad 1 -0 --files-from <(printf 'a.png \0') -o out/
}

@test "no entry of a list leads outside the output folder" {
  pictures up.png whole.png here/{sub/{a,b,c},d..e}.png
  cd here
  printf '%s\n' ../up.png "$(realpath ..)/whole.png" sub/../sub/a.png ./sub//b.png sub/./c.png \
    d..e.png >list
  halfpix pad --pad 1 --files-from list -o deep/out/
  [[ $(listing deep) == "out/a.png out/d..e.png out/sub/b.png out/sub/c.png out/up.png out/whole.png" ]]
  fails 1 'directory' halfpix pad --pad 1 --files-from <(echo ..) -o deep/out/
}

@test "a bad file is named, the rest go on, and a closing line counts them" {
  pictures in/{a,c,e}.png
  echo junk >in/b.png
  ln -s nowhere in/d.png
  halfpix pad --pad 1 in/a.png -o out/
  run -1 halfpix pad --pad 1 in -o out/ --skip-existing -j 1
  [[ ${lines[0]} == "halfpix: in/b.png: "* && ${lines[1]} == "halfpix: in/d.png: "* ]]
  [[ ${lines[2]} == "halfpix: 2 done, 1 skipped, 2 failed"* && $(listing out) == "a.png c.png e.png" ]]
}

@test "outputs that collide are refused before any work, in any shard" {
  pictures in/{0.png,a.png,a.jpg} other/a.png
  fails 2 'in/a.jpg and in/a.png would both write out/a.npy' halfpix convert-fp16 in -o out/ --manifest m
  for shard in 0/2 1/2; do fails 2 'both write' halfpix convert-fp16 in -o out/ --shard $shard; done
  fails 2 'both write' halfpix pad --pad 1 in/a.png other/a.png -o out/
  fails 2 'both write' halfpix pad --pad 1 --files-from <(printf 'in/a.png\n./in//a.png\n') -o out/
  [[ ! -e out && ! -e m ]]
  halfpix pad --pad 1 in -o out/
  [[ $(listing out) == "0.png a.jpg a.png" ]]
}

@test "an output folder inside the tree is not read" {
  pictures in/{a,sub/b}.png
  for _ in 1 2; do halfpix pad --pad 1 -r in -o in/sub/out/ --manifest in/m.jsonl --strict; done
  [[ $(listing in/sub/out) == "a.png sub/b.png" ]]
}

@test "links are followed, and loops end" {
  pictures data/in/sub/a.png data/sibling.png elsewhere/b.png
  ln -s ../../elsewhere data/in/linked
  ln -s ../data/in elsewhere/back
  ln -s .. data/in/sub/parent
  ln -s .. data/in/above
  ln -s self data/in/self
  run -0 halfpix pad --pad 1 -r data/in -o out/
  [[ $output == *"leads back"* && $(listing out) == "linked/b.png sub/a.png" ]]
}

@test "no output replaces an input without --force" {
  pictures top/in/{a,in/a}.png
  cp -r top before
  fails 1 'its own input' halfpix pad --pad 1 top/in -o top/in
  fails 1 'top/in/a.png: .*another input' halfpix pad --pad 1 -r top/in -o top
  diff -r before/in top/in
  halfpix pad --pad 1 top/in -o top/in --force
  cmp top/a.png top/in/a.png
}

@test "--skip-existing leaves outputs, and -n lists the rest" {
  pictures in/{a,b}.png
  mkdir out
  echo kept >out/a.npy
  [[ $(halfpix convert-fp16 in -o out --skip-existing -n) == out/b.npy && $(listing out) == a.npy ]]
  halfpix convert-fp16 in -o out --skip-existing
  halfpix convert-fp16 in/b.png -o out/a.npy --skip-existing
  [[ $(<out/a.npy) == kept && $(listing out) == "a.npy b.npy" ]]
  fails 1 'absent.png: cannot open' halfpix convert-fp16 absent.png -o out -n
}

@test "shards are disjoint, complete, and stable when files are added" {
  pictures in/{0..29}.png
  for i in 0 1 2; do halfpix pad --pad 1 in -n -o o/ --shard $i/3 >part$i && [[ -s part$i ]]; done
  sort part? | cmp - <(halfpix pad --pad 1 in -n -o o/ | sort)
  mv in moved
  pictures moved/new{0..9}.png
  halfpix pad --pad 1 moved -n -o o/ --shard 1/3 | grep -v new | cmp - part1
  # XXH3-64 of "0.png", as xxhsum gives it, modulo 1000.
  hash=$(printf 0.png | xxhsum -H3 | grep -oE '[0-9a-f]{16}')
  shard=$(((16#${hash:0:8} % 1000 * 2 ** 32 + 16#${hash:8}) % 1000))
  [[ $(halfpix pad --pad 1 moved/0.png -n -o o/ --shard "$shard/1000") == o/0.png ]]
}

@test "options that clash are usage errors" {
  pictures in/{a,b}.png
  refused() { fails 2 "$1" halfpix pad --pad 1 "${@:2}"; }
  refused 'several inputs' in/a.png in/b.png -o x.png
  refused 'several inputs' in -o -
  refused "'2' is taken for one" 2 in/a.png -o x.png
  refused 'no name' in/a.png - -o out/
  refused 'named twice' - --files-from - --stack -o x.npy
  refused 'null has no effect' in -0 -o out/
  refused 'recursive has no effect' -r --files-from list -o out/
  refused 'on a pipe' in/a.png --skip-existing -o -
  refused 'one file' in --stack -o out/
  refused 'skip-failed has no effect' in --skip-failed -o out/
  refused 'PNG cannot hold' in --stack -o x.png
  refused 'writes nothing' in --check m --manifest n
  refused 'same file' in --stack -o x.npy --manifest x.npy
  refused 'not a manifest' in -o out/ --manifest in/a.png
  refused 'one file' in --bench 1
  for shard in 2/2 0/0 -1/2 1 1/2x 0.5/2; do refused shard in -o out/ --shard "$shard"; done
  [[ $(listing .) == "in/a.png in/b.png" ]]
}

@test "large files are not all in flight at once" {
  # A warp holds its source whole: 108 MB of each of these.
  halfpix fill --shape 3,3000,3000 --value 1 -o big.npy
  mkdir in
  for i in 1 2 3 4; do ln big.npy "in/$i.npy"; done
  peak() { ASAN_OPTIONS=quarantine_size_mb=0 command time -f %M halfpix warp-grid --rotate 5 --size 64x64 -j 4 "$@" -o out/ 2>&1; }
  one=$(peak big.npy) all=$(peak in)
  echo "$one kB for one, $all kB for four"
  ((all < one * 3 / 2))
}

@test "more threads than descriptors fail no file" {
  halfpix fill --shape 3,200,200 --uniform 0,1 -o one.png
  mkdir in
  for i in {1..60}; do ln one.png "in/$i.png"; done
  halfpix pad --pad 1 in -o whole/
  limited() (ulimit -n 24 && halfpix "$@")
  limited pad --pad 1 in -o out/ -j 192 --manifest m.jsonl
  diff -r whole out
  limited pad --pad 1 in --stack -o - -j 192 >piped.npy
  [[ $(halfpix info --json piped.npy | jq -c .shape) == "[60,3,202,202]" ]]
}
