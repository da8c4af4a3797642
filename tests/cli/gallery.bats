#!/usr/bin/env bats
# The pictures of docs/gallery.md and the README.
load common

@test "the committed pictures have the samples that the script draws" {
  "$ROOT/scripts/make-gallery" .
  diff <(ls) <(ls "$ROOT/docs/gallery")
  for picture in *; do
    echo "== $picture"
    halfpix compare "$picture" "$ROOT/docs/gallery/$picture"
  done
}

@test "the pages show every picture, and no other" {
  diff <(grep -ohP 'gallery/\K[\w-]+\.png' "$ROOT"/{README.md,docs/gallery.md} | LC_ALL=C sort -u) \
    <(LC_ALL=C ls "$ROOT/docs/gallery")
}
