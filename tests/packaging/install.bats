#!/usr/bin/env bats
# Installs the working tree from the Debian packages, from the tarball and from a clone. Each way
# builds once, and with another compiler or other flags, which must change no sample.
load ../cli/common

# All that a user's flags can do to floating point, short of what the Makefile refuses.
RECKLESS='-O3 -march=native -ffp-contract=fast -fassociative-math -freciprocal-math'
RECKLESS+=' -fno-signed-zeros -ffinite-math-only'

# The tests start from a repository of their own, which has the changes not yet committed.
setup_file() {
  xargs -a "$ROOT/scripts/build-packages.txt" "$ROOT/scripts/install-packages" \
    bash-completion build-essential clang debhelper git lintian man-db python3-numpy python3-pil zsh
  ORIGIN=$BATS_FILE_TMPDIR/origin
  VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
  MAKEFLAGS=-sj$(nproc)
  export ORIGIN VERSION MAKEFLAGS GIT_CONFIG_GLOBAL=/dev/null
  git init -q "$ORIGIN"
  git -C "$ORIGIN" --work-tree="$ROOT" add -A
  git -C "$ORIGIN" -c user.name=test -c user.email= commit -qm 'The working tree'
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  git clone -q "file://$ORIGIN" clone
}

# runs_from PREFIX [MODULES]: the program there does its main job, gives the pinned digests and loads
# a module, the Slurm script calls it, and man and bash find its files. MODULES is their folder,
# where the program cannot find that by itself.
runs_from() (
  PATH=$1/bin:$PATH
  [[ $(command -v halfpix) == "$1/bin/halfpix" && $(halfpix --version) == "halfpix $VERSION" ]]
  mkdir work && cd work || exit
  cp -R "$TESTDATA"/* .
  halfpix resize --size 64x48 card.png -o small.jpg
  py 'from PIL import Image; assert Image.open("small.jpg").size == (64, 48)'
  for isa in $(halfpix devices | sed -nE 's/.*sets:([a-z0-9 ]*).*/\1/p'); do
    HALFPIX_ISA=$isa "${PYTHON:-/usr/bin/python3}" "$ROOT/tests/cli/pinned.py" pinned.txt halfpix >got.txt
    diff pinned.txt got.txt
  done
  [[ -s got.txt ]]
  LD_LIBRARY_PATH=${2-} halfpix pad --pad 0 card.png -o card.tif
  LD_LIBRARY_PATH=${2-} halfpix pad --pad 0 card.tif -o from-tiff.npy
  halfpix pad --pad 0 card.png -o from-png.npy
  cmp from-tiff.npy from-png.npy
  fails 2 'halfpix: .*--bad' halfpix-slurm-array --shards 2 --manifest m.jsonl -- halfpix pad --bad

  unset MANPATH
  for page in "$ROOT"/man/*; do
    [[ $(man -w "${page##*/}") == "$1/share/man/man${page##*.}/${page##*/}"* ]]
  done
  [[ $(man halfpix) == *SYNOPSIS* ]]

  XDG_DATA_DIRS=$1/share bash -c 'source /usr/share/bash-completion/bash_completion
    _completion_loader halfpix; [[ $(complete -p halfpix) == *"-F _halfpix "* ]]'
)

# links_from ROOT PREFIX LIBDIR: the example builds from the files that were installed with that
# DESTDIR, with either library, and gives the program's bytes. man finds each function.
links_from() (
  local prefix=$1$2 libdir=$1$3 chain='preset imagenet then convert-fp16' shared static
  mkdir caller && cd caller || exit
  cp "$ROOT/examples/preprocess.c" "$TESTDATA/card.png" .
  export PKG_CONFIG_PATH=$libdir/pkgconfig
  if [[ $1 ]]; then
    # pkg-config quotes the paths in a .pc file, but not its root.
    ln -s "$1" root
    export PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_ALLOW_SYSTEM_{CFLAGS,LIBS}=1
  fi
  [[ $(pkg-config --modversion halfpix) == "$VERSION" ]]
  shared=$(pkg-config --cflags --libs halfpix)
  static=$(pkg-config --cflags --libs --static halfpix)
  xargs cc -std=c99 -Wall -Wextra -Wpedantic -Werror -o shared preprocess.c <<<"$shared"
  xargs cc -o static preprocess.c <<<"${static/-lhalfpix/-l:libhalfpix.a}"
  [[ $(readelf -d shared) == *'[libhalfpix.so.1]'* && $(readelf -d static) != *libhalfpix* ]]

  # The program needs none of the other files.
  cp "$prefix/bin/halfpix" alone
  [[ $(readelf -d alone) != *libhalfpix* ]]
  xargs ./alone <<<"$chain card.png -o want.bin"
  LD_LIBRARY_PATH=$libdir ./shared "$chain" card.png >shared.bin
  ./static "$chain" card.png >static.bin
  cmp want.bin shared.bin
  cmp want.bin static.bin

  # The shared library finds the modules beside it. A program that has wandered off must be told.
  fails 1 'install the package halfpix-modules' ./alone pad --pad 0 card.png -o card.tif
  LD_LIBRARY_PATH=$libdir/halfpix-$VERSION ./alone pad --pad 0 card.png -o card.tif
  LD_LIBRARY_PATH=$libdir ./shared "$chain" card.tif | cmp want.bin -
  LD_LIBRARY_PATH=$libdir/halfpix-$VERSION ./static "$chain" card.tif | cmp want.bin -
  for module in "$libdir/halfpix-$VERSION"/*.so; do
    [[ $(nm -Dj --defined-only "$module") == halfpix_module ]]
  done

  fails 2 '^preprocess: .*--bad' ./static 'pad --bad' card.png
  fails 1 '^preprocess: missing.png: ' ./static "$chain" missing.png

  grep -oP '^\w.*\b\Khalfpix_\w+(?=\()' "$prefix/include/halfpix.h" | sort >functions
  diff functions <(nm -gj --defined-only "$libdir/libhalfpix.a" | grep -v '^$\|:$' | sort)
  while read -r name; do
    [[ $(MANPATH=$prefix/share/man man -w "$name") == "$prefix"/share/man/man3/halfpix.3* ]]
  done <functions
)

# zsh_finds_it ROOT: with its usual folders moved under that root, zsh has the completions.
zsh_finds_it() {
  zsh -fs "$1" <<'EOF'
fpath=($1$^fpath $fpath)
autoload compinit && compinit -uD
[[ $_comps[halfpix] == _halfpix ]]
EOF
}

@test "make dist gives the same bytes from any checkout of a commit" {
  make -C clone dist
  (umask 077 && git clone -q "file://$ORIGIN" other && touch -d 2001-01-01 other/Makefile other/stray)
  git -C other config tar.umask 077
  TZ=Asia/Tokyo make -C other dist
  cmp {clone,other}/build/halfpix-"$VERSION".tar.gz
  rm -rf other/.git
  fails 2 'needs a git checkout' make -C other dist
}

@test "the packages are clean, need what the build does, and install, run and go" {
  grep -- -dev clone/scripts/build-packages.txt | grep -v libc6 | sort >headers
  diff headers <(sed '/^$/q' clone/debian/control | grep -o '[^ ]*-dev')
  DEB_BUILD_OPTIONS=terse make -C clone deb
  mv clone/build/deb/*halfpix*_* .
  rm -rf clone
  lintian --fail-on error,warning halfpix_*.changes
  # pkg-config reads their files even for a caller of the shared library.
  # The libraries of the modules are left to their own package.
  diff <(grep -vE 'archive|avif|de265|gif|openexr|tiff|webp' headers) \
    <(dpkg-deb --field libhalfpix-dev_*.deb Depends | grep -o '[^ ]*-dev' | sort)
  for package in halfpix libhalfpix1; do
    [[ $(dpkg-deb --field "$package"_*.deb Recommends) == halfpix-modules* ]]
    [[ $(dpkg-deb --field "$package"_*.deb Depends) != *libtiff* ]]
  done

  mkdir -p root/var/lib/dpkg
  # Small images of Debian tell dpkg to leave man pages out.
  dpkg=(dpkg --root="$PWD/root" --log=/dev/null --force-not-root --force-bad-path --path-include='*')
  "${dpkg[@]}" --force-depends --install {halfpix,halfpix-modules,libhalfpix1,libhalfpix-dev}_"$VERSION"_*.deb
  runs_from "$PWD/root/usr"
  links_from "$PWD/root" /usr "/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
  zsh_finds_it "$PWD/root"
  "${dpkg[@]}" --remove halfpix halfpix-modules libhalfpix1 libhalfpix-dev
  [[ $(ls root) == var ]]
}

@test "the tarball builds with clang, and installs, runs and goes under an odd DESTDIR" {
  make -C clone dist
  mv clone/build/halfpix-"$VERSION".tar.gz .
  rm -rf clone
  tar -xf halfpix-"$VERSION".tar.gz
  stage="$PWD/Jo's  root"
  # Clang says that it overrides -ffp-contract=fast.
  make -C "halfpix-$VERSION" install DESTDIR="$stage" LIBDIR=/opt/lib64 CUDA=0 WERROR=1 \
    CC=clang CFLAGS="${RECKLESS/-ffp-contract=fast/}"
  rm -r "halfpix-$VERSION"
  grep -q 'clang version' "$stage/usr/local/bin/halfpix"
  runs_from "$stage/usr/local" "$stage/opt/lib64/halfpix-$VERSION"
  links_from "$stage" /usr/local /opt/lib64
  zsh_finds_it "$stage"

  tar -xf halfpix-"$VERSION".tar.gz
  make -C "halfpix-$VERSION" uninstall DESTDIR="$stage" LIBDIR=/opt/lib64
  [[ -z $(find "$stage" ! -type d) ]]
}

@test "a clone builds with gcc, and installs without building, runs and goes under an odd PREFIX" {
  make -C clone CUDA=0 WERROR=1 CC=gcc CFLAGS="$RECKLESS -flto=auto" \
    LDFLAGS=-Wl,--build-id=0x0123456789abcdef
  # As under sudo: none of those variables, another PATH, here one with an nvcc, and a strict umask.
  mkdir bin && ln -s /bin/false bin/nvcc
  touch built
  prefix="$PWD/my programs"
  (umask 077 && env -i PATH="$PWD/bin:/usr/bin:/bin" HOME="$PWD" \
    make -sC clone install 'PREFIX=~/my programs')
  [[ -z $(find clone -newer built) && -z $(find "$prefix" ! -perm -o=r) ]]
  rm -rf clone
  [[ $(readelf -n "$prefix/bin/halfpix") == *0123456789abcdef* ]]
  runs_from "$prefix"
  links_from "" "$prefix" "$prefix/lib"

  git clone -q "file://$ORIGIN" clone
  touch "$prefix/bin/other"
  make -C clone uninstall PREFIX="$prefix"
  [[ $(find "$prefix" ! -type d) == "$prefix/bin/other" ]]
}

@test "a module whose library is too old is left out, and make says so once" {
  mkdir old
  for library in libavif:0.9.3 libtiff-4:4.3.0 OpenEXR:2.5.7; do
    printf 'Name: old\nDescription: old\nVersion: %s\n' "${library#*:}" >"old/${library%:*}.pc"
  done
  PKG_CONFIG_PATH=$PWD/old run -0 make -nC clone CUDA=0
  [[ $output == */halfpix-gif.so* && $output != *lib/codecs/@(avif|exr|tiff)/module* ]]
  [[ $(grep -o 'The \w* module is left out' <<<"$output" | cut -d' ' -f2 | xargs) == 'avif exr tiff' ]]
  [[ $output == *'libtiff-4 >= 4.5'* ]]
}

@test "flags that would change samples are refused" {
  fails 2 '-Ofast would change the samples' make -C clone CFLAGS='-g -Ofast'
  fails 2 '-ffast-math would change the samples' make -C clone LDFLAGS=-ffast-math
  excess=(-fsingle-precision-constant)
  [[ $(uname -m) != x86_64 ]] || excess+=(-mfpmath=387)
  for flag in "${excess[@]}"; do
    fails 2 'would change the samples' make -C clone CC=gcc CFLAGS="$flag" build/lib/plan/taps.o
  done
}
