#!/usr/bin/env bats
# --device cuda from the command line. HALFPIX_GPU is a program that has a device: by default the
# test build, whose device is the host shim.
load common

GPU=${HALFPIX_GPU:-$HALFPIX-cuda-host}

# noise FILE SHAPE [OPTION]...
noise() {
  halfpix fill --shape "$2" --uniform -1,1 "${@:3}" -o "$1"
}

# same OUTPUT ARGUMENT...: the GPU writes the CPU's file, and says what the CPU says.
same() {
  halfpix "${@:2}" -o "cpu-$1" 2>cpu.txt
  "$GPU" "${@:2}" --device cuda -o "gpu-$1" 2>gpu.txt
  cmp "cpu-$1" "gpu-$1"
  diff cpu.txt gpu.txt
}

needs_shim() {
  [[ $("$GPU" devices) == *shim* ]] || skip "only the shim can be set up for this"
}

@test "images go through a chain to the same bytes" {
  same a.png resize --size 201x "then" pad --multiple 64 --mode reflect "$TESTDATA/card.png"
  same b.jpg crop --size 41x37 --at 5,3 "then" warp-grid --rotate 20 --mode bicubic "$TESTDATA/card.png"
  same c.npy preset imagenet --dtype fp16 --layout hwc "$TESTDATA/card.png"
}

@test "fill and conversions of any shape give the same bytes" {
  same a.npy fill --shape 3,5,7,2,3,41 --uniform -3,9 --seed 5
  same b.npy convert-fp16 cpu-a.npy
  same c.npy fill --shape 0,3 --value 1
}

@test "side inputs reach the device" {
  noise in.npy 3,2,30,50
  noise grid.npy 21,33,2 --seed 1
  noise with.npy 2,1,33 --seed 2
  same a.npy warp-grid --grid grid.npy "then" combine --op multiply --with with.npy \
    "then" combine --op add --with 2 in.npy
}

@test "a batch on several threads shares one device and one grid" {
  mkdir in
  for i in {1..12}; do
    noise "in/$i.npy" "3,$((i * 37 % 50 + 5)),$((i * 53 % 90 + 5))" --seed "$i"
  done
  noise grid.npy 21,33,2
  local chain=(resize --scale 1.5 "then" warp-grid --grid grid.npy -j 4 in)
  halfpix "${chain[@]}" -o cpu/
  "$GPU" "${chain[@]}" --device cuda -o gpu/
  [[ -s gpu/12.npy ]]
  diff -r cpu gpu
  same stack.npy "${chain[@]}" --stack
}

@test "a file too large for the device fails alone" {
  needs_shim
  noise a.npy 3,20,20
  noise b.npy 3,120,120
  noise c.npy 3,80,80
  HALFPIX_SHIM_MEMORY=200000 fails 1 'b.npy: cuda:0 is out of memory' \
    "$GPU" pad --pad 1 -j 1 a.npy b.npy c.npy --device cuda -o out/
  [[ -s out/a.npy && ! -e out/b.npy ]]
  halfpix pad --pad 1 c.npy -o - | cmp - out/c.npy
}

@test "whole shrinks, growths and transpositions have no bank conflicts in shared memory" {
  needs_shim
  export HALFPIX_SHIM_BANKS=1
  local type by
  for type in fp32 fp16; do
    for by in 2 3 4 6 8 16; do
      noise in.npy "$((8 * by)),$((300 * by))" --dtype "$type"
      # At the edges, windows are cut short and no longer evenly spaced.
      same a.npy resize --scale "1/$by" --mode bicubic "then" crop --size 288x8 in.npy
    done
    noise in.npy 8,150 --dtype "$type"
    same a.npy resize --scale 2 --no-antialias in.npy
  done
  noise in.npy 32,1,64
  same a.npy convert-fp16 --layout hwc in.npy
  # Windows that are 2.5 apart cannot avoid them, which shows that the shim looks.
  noise in.npy 20,750
  fails 134 'a bank conflict of 2 ways' "$GPU" resize --scale 0.4 in.npy --device cuda -o b.npy
}

@test "warnings count what the device saw" {
  halfpix fill --shape 1,3,2 --value nan -o invalid.npy
  halfpix pad --pad 0,0,0,17 invalid.npy -o grid.npy
  halfpix fill --shape 6,1,3,3 --value 1e6 -o in.npy
  same a.npy warp-grid --grid grid.npy "then" convert-fp16 in.npy
  grep -q '3 invalid positions' gpu.txt
  grep -q '102 finite values overflowed' gpu.txt
  halfpix fill --shape 3,3 --value 3.4e38 -o large.npy
  same b.safetensors convert-bf16 large.npy
  grep -q '9 finite values overflowed bf16' gpu.txt
  fails 1 'under --strict' "$GPU" convert-fp16 in.npy --strict --device cuda -o strict.npy
  [[ ! -e strict.npy ]]
}

@test "a filter's overflow of fp16 is counted, whichever kernel resizes" {
  halfpix fill --shape 2,43,301 --uniform 50000,65504 --dtype fp16 -o in.npy
  local size
  for size in 290x39 411x67 301x67 411x43 290x67 411x39; do
    same a.npy resize --size "$size" --mode lanczos in.npy
    grep -q 'finite values overflowed fp16' gpu.txt
  done
  same a.npy warp-grid --rotate 10 --mode bicubic in.npy
  grep -q 'finite values overflowed fp16' gpu.txt
}

@test "--bench times the device, and writes its result" {
  noise in.npy 2,3,40,60
  halfpix resize --size 30x20 --layout hwc in.npy -o cpu.npy
  "$GPU" resize --size 30x20 --layout hwc in.npy --device cuda:0 --bench 3 -o gpu.npy >bench.json
  cmp cpu.npy gpu.npy
  grep -q '"device":"cuda:0"' bench.json
  tr -d '{}"' <bench.json | awk -F: -v RS=, '{ ms[$1] = $2 + 0 }
    END { exit !(ms["transfer_ms"] > 0 && ms["min_ms"] > 0 && ms["min_ms"] <= ms["median_ms"]) }'
}

@test "--bench copes with a fill, and with steps that come to nothing" {
  halfpix fill --shape 9,11 --uniform 0,1 -o cpu.npy
  "$GPU" fill --shape 9,11 --uniform 0,1 --device cuda --bench 2 -o gpu.npy
  cmp cpu.npy gpu.npy
  "$GPU" convert-fp32 cpu.npy --device cuda --bench 2 -o kept.npy
  cmp cpu.npy kept.npy
}

@test "auto takes a GPU if there is one, and else the CPU" {
  local bench=(fill --shape "4,4" --value 1 --device auto --bench 1)
  [[ $("$GPU" "${bench[@]}") == *'"device":"cuda:0"'* ]]
  run -0 env CUDA_VISIBLE_DEVICES= "$HALFPIX" "${bench[@]}"
  [[ $output == '{'*'"device":"cpu"'* && $output != *transfer_ms* ]]
}

@test "cuda never falls back, and devices says why" {
  noise in.npy 3,8,8
  fails 1 'cuda:99: there is no GPU 99' "$GPU" pad --pad 1 in.npy --device cuda:99 -o out.npy
  [[ $("$GPU" devices) == *$'\ncuda:0: '*' MiB'* ]]
  export CUDA_VISIBLE_DEVICES=
  for program in "$HALFPIX" "$GPU"; do
    fails 1 'cuda: .*(no GPU|driver|without CUDA).*--device cpu' \
      "$program" pad --pad 1 in.npy --device cuda -o out.npy
    [[ $("$program" devices) == *$'\ncuda: unusable: '* ]]
  done
  [[ ! -e out.npy ]]
}

@test "a GPU without memory pools, such as a virtual one, gives the same bytes" {
  needs_shim
  HALFPIX_SHIM_POOLS=0 same a.png resize --scale 2 "then" pad --pad 9 "then" pad --pad 9 "$TESTDATA/card.png"
}

@test "a device that has no such name is a usage error" {
  for name in gpu cuda: cuda:-1 cuda:1x cuda:99999999999 ''; do
    fails 2 'choose cpu, cuda, auto' halfpix fill --shape 2,2 --value 0 --device "$name" -o out.npy
  done
}

@test "a full device is an error that leaves no file" {
  needs_shim
  noise in.npy 3,100,100
  noise grid.npy 300,300,2
  export HALFPIX_SHIM_MEMORY=200000
  fails 1 'in.npy: cuda:0 is out of memory.*--device cpu' \
    "$GPU" resize --scale 2 in.npy --device cuda -o out.npy
  fails 1 'in.npy: cuda:0 is out of memory' \
    "$GPU" warp-grid --grid grid.npy in.npy --device cuda -o out.npy
  [[ ! -e out.npy ]]
}
