#!/usr/bin/env bats
# Where output goes and in what form, the common options that shape it, and --bench.
load common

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
