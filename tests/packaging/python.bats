#!/usr/bin/env bats
# Installs the Python package from the wheel and from a git URL, away from the checkout. The wheel
# reuses the objects in build/, so only the second compiles.
load ../cli/common

setup_file() {
  xargs -a "$ROOT/scripts/build-packages.txt" "$ROOT/scripts/install-packages" \
    git libtiff-tools python3-numpy python3-pil python3-venv
}

setup() {
  mkdir -p "$BATS_TEST_TMPDIR/root/work"
  cd "$BATS_TEST_TMPDIR/root/work" || return
  cp -R "$TESTDATA"/* "$ROOT/tests/python/to_npy" .
  VENV=$BATS_TEST_TMPDIR/root/venv
}

# holds_to_digests PROGRAM TO_NPY
holds_to_digests() {
  PYTHONPATH=$ROOT/tests/cli run -0 /usr/bin/python3 "$ROOT/tests/host/library_pinned.py" pinned.txt "$@"
  ((output > 300))
}

# reads FILE PROGRAM TO_NPY: both find the module for that file's format.
reads() {
  "$HALFPIX" flip "$1" -o want.npy
  "$2" flip "$1" -o program.npy
  "$3" <<<"$1"$'\tlibrary.npy\tflip'
  "$HALFPIX" compare want.npy program.npy
  "$HALFPIX" compare want.npy library.npy
}

# Gives the folder above a Python, the libraries that manylinux takes for granted, and no others.
make_bare_root() {
  local lib python
  lib=/usr/lib/$(cc -print-multiarch) python=$(realpath /usr/bin/python3)
  cp -RP --parents /usr/bin/python3 "$python" "/usr/lib/${python##*/}" ..
  set -- "$lib"/{libstdc++.so.6,libdl.so.2,libpthread.so.0,librt.so.1}
  { printf '%s\n' "$@" && ldd "$@" "$python" "/usr/lib/${python##*/}"/lib-dynload/_ctypes.*.so |
    grep -oP '/\S+(?= \()'; } | sort -u | xargs cp -L --parents -t ..
  mkdir -p ../proc ../dev "..${VENV%/*}"
  ln -s /venv "..$VENV"
}

# bare NAME WORDS: makes ./NAME, which runs those words and its arguments in that root.
bare() {
  printf '#!/bin/sh\nexec unshare -rpf --mount-proc --root=.. --wd=/work %s "$@"\n' "$2" >"$1"
  chmod +x "$1"
}

@test "the wheel has its licences, and runs in a root without codec packages" {
  make -sC "$ROOT" -j"$(nproc)" all wheel
  wheel=$(echo "$ROOT"/build/wheel/halfpix-*-py3-none-manylinux*.whl)
  /usr/bin/python3 -m venv --without-pip "$VENV"
  "$ROOT/build/wheel-venv/bin/pip" --python "$VENV/bin/python" install -q --no-compile "$wheel"

  site=$(echo "$VENV"/lib/*/site-packages)
  run -1 grep -vE '^(halfpix|numpy)' <(ls "$site")
  licences=$(echo "$site"/halfpix-*.dist-info/licenses)
  cmp "$ROOT/LICENSE" "$licences/LICENSE"
  libraries=("$site"/halfpix.libs/*)
  [[ $(grep -c '^lib.*: .*=' "$licences/bundled/README") == "${#libraries[@]}" ]]
  grep -q common-licenses/Apache-2.0 "$licences"/bundled/libgav1*.txt
  [[ -s $licences/bundled/conda-forge-libtiff/LICENSE.md && ${libraries[*]} != *jbig* ]]
  [[ -s $licences/bundled/common-licenses/Apache-2.0 ]]

  make_bare_root
  bare command /venv/bin/halfpix
  bare library '/venv/bin/python to_npy'
  holds_to_digests ./command ./library

  py 'from PIL import Image; Image.open("card.png").save("card.gif")'
  for file in card.{avif,webp,exr,tiff}; do "$HALFPIX" flip card.png -o "$file"; done
  for method in jpeg lerc lzma webp zip zstd; do tiffcp -r 16 -c "$method" card.tiff "card.$method.tiff"; done
  for file in card.{avif,gif,webp,exr} card*.tiff; do reads "$file" ./command ./library; done
  # tar takes the system's library.
  tar -cf card.tar card.png
  fails 1 'needs .*libarchive' ./command info card.tar
  "$VENV/bin/halfpix" info card.tar
}

@test "pip installs it from a git URL" {
  origin=$BATS_TEST_TMPDIR/origin
  export GIT_CONFIG_GLOBAL=/dev/null
  git init -q "$origin"
  git -C "$origin" --work-tree="$ROOT" add -A
  git -C "$origin" -c user.name=test -c user.email= commit -qm 'The working tree'
  /usr/bin/python3 -m venv --system-site-packages "$VENV"
  # These settings compile sooner than the default ones.
  CUDA=0 CFLAGS=-O1 "$VENV/bin/pip" install -q "git+file://$origin"
  rm -rf "$origin"
  PATH=$VENV/bin:$PATH
  holds_to_digests halfpix ./to_npy
  fails 2 '^halfpix: .*--bad' halfpix pad --bad
  "$HALFPIX" flip card.png -o card.tiff
  reads card.tiff halfpix ./to_npy
}
