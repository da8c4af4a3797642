#!/usr/bin/env bats
# The grammar of the command line, and what is said when it is broken.
# shellcheck disable=SC1010 # `then` is a word of halfpix too
load common

# Makes in.npy, and want.npy from it by the plainest spelling.
stock() {
  halfpix fill --shape 3,5,6 --uniform 0,1 -o in.npy
  halfpix pad --pad 1 --value 0.25 in.npy -o want.npy
}

# The command writes want.npy's bytes to out.npy.
agrees() {
  rm -f out.npy
  "$@"
  cmp out.npy want.npy
}

@test "common options and inputs stand anywhere, whatever POSIXLY_CORRECT says" {
  stock
  for setting in POSIXLY_CORRECT=1 UNRELATED=1; do
    agrees env "$setting" halfpix pad in.npy -o out.npy --pad 1 --value 0.25
    agrees env "$setting" halfpix pad -j 1 --pad 1 in.npy --value 0.25 then convert-fp32 -o out.npy
  done
  agrees halfpix pad --pad=1 --value=0.25 -qj1 --output=out.npy in.npy
  agrees halfpix pad --pad 5 --pad 1 --value 0.25 -oout.npy in.npy
}

@test "after -- every word is a file, and before it an option's value may be any word" {
  stock
  for name in 'then' --help -o; do
    cp -- in.npy "$name"
    agrees halfpix pad --pad 1 --value 0.25 -o out.npy -- "$name"
  done
  halfpix pad --pad 1 --value 0.25 in.npy -f npy -o 'then'
  cmp 'then' want.npy
}

@test "an abbreviation is a usage error that gives the full name" {
  fails 2 'did you mean --multiple\?' halfpix pad --mult 8 in.npy -o out.npy
  fails 2 'did you mean --value\?' halfpix pad --pad 1 --val=1 in.npy -o out.npy
  fails 2 'did you mean --no-enlarge\?' halfpix resize --short 8 --no-enl in.npy -o out.npy
  fails 2 'did you mean --output\?' halfpix pad --pad 1 in.npy --out out.npy
  fails 2 'no option --s;' halfpix resize --s 8x8 in.npy -o out.npy
  fails 2 'no option --hel;' halfpix resize --hel
}

@test "a mistyped word draws a suggestion or the list of right ones" {
  fails 2 'did you mean resize\?' halfpix reszie
  fails 2 'did you mean convert-fp16, convert-fp32 or convert-bf16\?' halfpix convert
  fails 2 "'sharpen'; choose pad, resize, .*, devices or help$" halfpix sharpen
  fails 2 'did you mean warp-grid\?' halfpix pad --pad 1 then warp
  fails 2 "step 'fil'; choose pad, .* or preset$" halfpix pad --pad 1 then fil
  fails 2 'did you mean normalize\?' halfpix help normalise
  fails 2 'did you mean input\?' halfpix help inptu
  fails 2 'choose pad, .*, help, input, output, batch or options$' halfpix help me
  fails 2 'did you mean --help\?' halfpix --hlep
  fails 2 'did you mean --version\?' halfpix -version
  fails 2 'did you mean imagenet\?' halfpix preset imagnet
  fails 2 'choose png, jpeg, .*npy, .* or ' halfpix pad -f jpg
  fails 2 'did you mean --padding\?' halfpix warp-grid --padding_mode border
  fails 2 'did you mean --size\?' halfpix resize --szie 8x8
  fails 2 'did you mean --align-corners\?' halfpix resize --align_corners
  fails 2 'did you mean --size\?' halfpix resize -size 8x8
  fails 2 "choose --size, --at or --round, or see 'halfpix help crop'" halfpix crop --gravity north
  fails 2 "--half; see 'halfpix help convert-fp32'" halfpix convert-fp32 --half
  fails 2 'choose nearest, bilinear or bicubic' halfpix warp-grid --rotate 1 --mode cubic in -o -
  fails 2 "--mode 'box': choose" halfpix resize --scale 2 --mode box --mode area in -o -
}

@test "an option of another step is sent to that step" {
  fails 2 "crop has no option --mode; it belongs after 'resize'" \
    halfpix resize --short 9 then crop --size 8x8 --mode area in.npy -o out.npy
  fails 2 'start from the chain that --print' halfpix preset clip --size 9x9
  fails 2 "it belongs after 'warp-grid'" halfpix resize --rotate 9 in.npy -o out.npy
  fails 2 "'then' must come before 'crop'" halfpix resize --short 9 crop --at 1,1 in.npy -o out.npy
  stock
  mv in.npy crop
  agrees halfpix pad --pad 1 --value 0.25 crop -o out.npy
}

@test "a broken sentence says what is missing" {
  fails 2 'no command' halfpix
  fails 2 "step's name must come before -o" halfpix -o out.npy pad
  fails 2 "a step must follow 'then'" halfpix pad --pad 1 in.npy -o out.npy 'then'
  fails 2 'fill is not a step' halfpix pad --pad 1 then fill
  fails 2 '--pad needs a value' halfpix pad in.npy -o out.npy --pad
  fails 2 '--manifest needs a value before --force' halfpix pad --manifest --force in.npy -o out/
  fails 2 '-o needs a value' halfpix pad --pad 1 in.npy -o
  fails 2 '--force takes no value' halfpix pad --pad 1 --force=yes in.npy -o out.npy
  fails 2 'no option -z' halfpix pad --pad 1 -qz in.npy -o out.npy
  [[ -z $(ls -A) ]]
}

@test "real numbers may be fractions, and ignore the locale" {
  stock
  for value in 1/4 .25 +25e-2 -1/-4 0.5/2 '0.25, 1/4 ,0.25'; do
    agrees env LC_ALL=de_DE.UTF-8 halfpix pad --pad 1 --value "$value" in.npy -o out.npy
  done
  halfpix pad --pad 1 in.npy -o want.npy
  agrees halfpix pad --pad 1 --value 1e-999 in.npy -o out.npy
}

@test "numbers are parsed whole" {
  for value in 12abc 1e999 -1e999 1e39 1/0 0/0 1/inf 1/ /2 1/2/3 0x10 '' ' 1' '1 ' '1,' 1e 'nan(1)'; do
    fails 2 "^halfpix: --value '" halfpix pad --pad 1 --value "$value" in.npy -o out.npy
  done
  for count in 0 -1 2.0 2x 1e1 0x2 '' ' 2' 1,2 1025 99999999999999999999; do
    fails 2 "^halfpix: --threads '" halfpix pad --pad 1 -j "$count" in.npy -o out.npy
  done
  fails 2 'from 1 to 100' halfpix pad --pad 1 --quality 101 in.npy -o out.jpg
}

@test "a message is one line, whatever the user typed" {
  run -2 halfpix pad --pad $'1\n\e[2J%s' in.npy -o out.npy
  [[ $output == "halfpix: --pad '1\\n\\x1b[2J%s': "* && ${#lines[@]} == 1 ]]
  run -2 halfpix pad $'-\xc3\xa9'
  iconv -f UTF-8 -t UTF-8 <<<"$output"
}

@test "HALFPIX_ISA must name kernels that this processor runs" {
  [[ $(HALFPIX_ISA=scalar halfpix devices) == *'(using scalar)'* ]]
  fails 2 'HALFPIX_ISA=mmx.*scalar' env HALFPIX_ISA=mmx halfpix pad --pad 1 in.npy -o out.npy
}
