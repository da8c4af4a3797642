#!/usr/bin/env bats
# libhalfpix as a whole: its symbols, its header, its examples, and its agreement with the program.
load ../cli/common

BUILT=${HALFPIX%/*}
TO_NPY=$BUILT/tests/host/to_npy

# Makes "de", a locale whose numbers have a decimal comma.
use_decimal_comma() {
  mkdir locales
  localedef -i de_DE -f ISO-8859-1 locales/de
  export LOCPATH=$PWD/locales
  [[ $(LC_ALL=de locale decimal_point) == , ]]
}

@test "both libraries export the released functions, and nothing else" {
  local want=$BATS_TEST_DIRNAME/exported.txt
  run -1 grep -v '^halfpix_' "$want"
  nm --dynamic --defined-only "$BUILT/libhalfpix.so" | awk '$2 != "A" { print $3 }' |
    LC_ALL=C sort | diff "$want" -
  # ASan marks each variable with a symbol of its own.
  nm --extern-only --defined-only "$BUILT/libhalfpix.a" | awk '$3 && $3 !~ /^__odr_asan/ { print $3 }' |
    LC_ALL=C sort | diff <(cut -d@ -f1 "$want") -
  grep -oP '^\w.*\b\Khalfpix_\w+(?=\()' "$ROOT/lib/api/halfpix.h" | LC_ALL=C sort |
    diff <(cut -d@ -f1 "$want" | LC_ALL=C sort) -
}

@test "the header compiles alone as C99 and as C++" {
  cp "$ROOT/lib/api/halfpix.h" .
  printf '#include "halfpix.h"\nint main(void) { return !halfpix_version(); }\n' >main.c
  local strict=(-Wall -Wextra -pedantic -Werror -c main.c)
  cc -std=c99 "${strict[@]}"
  c++ -x c++ -std=c++11 "${strict[@]}"
  nm main.o | grep -q ' U halfpix_version$'
}

@test "the library gives the pinned digests, under a locale with a decimal comma" {
  use_decimal_comma
  ln -s "$TESTDATA"/* .
  run -0 env LC_ALL=de PYTHONPATH="$ROOT/tests/cli" "${PYTHON:-/usr/bin/python3}" \
    "$BATS_TEST_DIRNAME/library_pinned.py" pinned.txt "$HALFPIX" "$TO_NPY"
  ((output > 300))
}

@test "messages and warnings are the program's, in any locale, and the library prints none" {
  use_decimal_comma
  cp "$TESTDATA"/checked/{baseline.jpg,palette.png} .
  head -c 1500 baseline.jpg >cut.jpg
  head -c 900 palette.png >cut.png
  echo text >text.png
  py 'np.save("large.npy", np.full((4, 4), 1e9, "f4")); np.save("hwc.npy", np.zeros((9, 9, 3)))'
  local input chain
  while read -r input chain; do
    # shellcheck disable=SC2086 # the chain is split into its words
    halfpix $chain "$input" -o out.npy 2>>want.txt || true
    printf '%s\t%s\t%s\n' "$input" out.npy "$chain" >>jobs.txt
  done <<'END'
baseline.jpg resize
baseline.jpg resize --size 5
baseline.jpg resize --scale 0,5
baseline.jpg resize --scale 99999.5
baseline.jpg resize --shrot 5
baseline.jpg resize --short 5 then corp
baseline.jpg pad --pad 1 --value 0.5,0.25
baseline.jpg pad --pad 1 --max-pixels 100
baseline.jpg crop --size 999x999
baseline.jpg preset imagenat
baseline.jpg warp-grid --grid missing.npy
missing.png convert-fp16
text.png convert-fp16
cut.jpg convert-fp16
cut.png convert-fp16
cut.jpg convert-fp16 --allow-truncated
cut.png convert-fp16 --allow-truncated --strict
large.npy convert-fp16
hwc.npy resize --short 5
END
  env LC_ALL=de "$TO_NPY" <jobs.txt >got.txt 2>printed.txt
  diff want.txt got.txt
  diff /dev/null printed.txt
  (($(wc -l <got.txt) >= $(wc -l <jobs.txt)))
}

@test "each allocation fails for images with profiles and EXIF" {
  PYTHONPATH=$ROOT/tests/cli py 'import imagefiles as make
profile, photo = make.display_profile(), make.picture(12, 11)
notes = make.iccp(profile) + make.chunk(b"eXIf", make.exif(6))
open("a.png", "wb").write(make.png(photo, make.RGB, 8, 1, notes))
open("b.jpg", "wb").write(make.saved(photo, "JPEG", icc_profile=profile, exif=b"Exif\0\0" + make.exif(6)))
open("c.jpg", "wb").write(make.saved(make.picture(9, 9, 4), "JPEG", "CMYK", icc_profile=make.press_profile()))'
  local name status=0
  for name in a.png b.jpg c.jpg; do
    "$BUILT/tests/host/test_host_memory" "$name" || status=1
  done
  ((status == 0))
}

@test "examples/batch.c gives what --stack does" {
  local files=("$TESTDATA"/checked/*.jpg)
  "$BUILT/examples/batch" 'preset imagenet' "${files[@]}" >got.bin
  halfpix preset imagenet "${files[@]}" --stack -o want.npy
  py 'assert np.load("want.npy").tobytes() == open("got.bin", "rb").read()'
  fails 1 'input 3: missing.png: cannot open' \
    "$BUILT/examples/batch" 'preset imagenet' "${files[@]}" missing.png
}

@test "examples/server.c answers each request" {
  cp "$TESTDATA/checked/baseline.jpg" good.jpg
  echo text >bad.jpg
  halfpix preset imagenet good.jpg -o want.npy
  run -0 "$BUILT/examples/server" good.jpg bad.jpg good.jpg good.jpg good.jpg good.jpg
  local first
  first=$(py 'print("%.9g" % np.load("want.npy").flat[0])')
  [[ $(grep -cxF "good.jpg: 200 the first sample is $first" <<<"$output") == 5 ]]
  [[ $output == *"bad.jpg: 400 the file is no "* ]]
}
