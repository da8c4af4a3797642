#!/usr/bin/env bats
# --keep-metadata: resolution, EXIF and XMP, made true of the output.
load common
load imagefiles

@test "resolution is carried between the formats, and turns with the picture" {
  with_files <<'PY'
def dpi(data, options):
    return tuple(np.rint(opened(run(data, f"resize --scale 2 {options}")).info.get("dpi", ())))
for source in ("PNG", "JPEG"):
    data = saved(picture(20, 10), source, dpi=(300, 150), exif=b"Exif\0\0" + exif(6))
    for target in ("png", "jpeg"):
        assert dpi(data, f"-f {target}") == ()
        assert dpi(data, f"-f {target} --keep-metadata") == (150, 300)
        assert dpi(data, f"-f {target} --keep-metadata --no-orient") == (300, 150)
jpeg = cjpeg(picture(20, 10))
assert dpi(jpeg[:13] + b"\2\0\x64\0\x64" + jpeg[18:], "-f png --keep-metadata") == (254, 254)
camera = with_segments(jpeg, segment(0xE1, b"Exif\0\0" + camera_exif(1)))
assert dpi(camera, "-f png --keep-metadata") == (300, 150)
for target in ("png", "jpeg"):
    assert run(jpeg, f"pad --pad 1 -f {target} --keep-metadata") == run(jpeg, f"pad --pad 1 -f {target}")
PY
}

@test "EXIF keeps its tags, gains the true size and orientation, and loses its thumbnail" {
  with_files <<'PY'
photo = picture(20, 10)
for order in "<>":
    block = camera_exif(6, order)
    for data in (png(photo, after=chunk(b"eXIf", block)), saved(photo, "JPEG", exif=b"Exif\0\0" + block)):
        for options, orientation, size, across in [
            ("-f png", 1, (20, 40), 150),
            ("-f jpeg", 1, (20, 40), 150),
            ("-f jpeg --no-orient", 6, (40, 20), 300),
        ]:
            output = run(data, f"resize --scale 2 --keep-metadata {options}")
            tags = opened(output).getexif()
            inner = tags.get_ifd(0x8769)
            assert (tags[0x112], tags[0x11A], tags[0x8298]) == (orientation, across, "Someone")
            assert (tags[0x100], tags[0x101]) == (inner[0xA002], inner[0xA003]) == size
            kept = opened(output).info["exif"][6:]
            assert kept.index(b"maker's note") == block.index(b"maker's note")
            assert b"thumbnail" not in output and len(kept) == block.index(b"thumbnail")
        assert b"Someone" not in run(data, "pad --pad 1")
output = run(png(photo, before=chunk(b"eXIf", block + b"tail")), "resize --size 70000x1 --keep-metadata")
assert opened(output).getexif()[0x100] == 70000 and b"thumbnail" not in output and b"tail" in output
PY
}

@test "XMP likewise, as attributes or as elements, and the rest of it stays" {
  with_files <<'PY'
def packet(orientation, width, height, stale):
    return f"""<rdf:Description xmlns:t="http://ns.adobe.com/tiff/1.0/"
  xmlns:exif='http://ns.adobe.com/exif/1.0/' xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:GCamera="http://ns.google.com/photos/1.0/camera/"{stale and ' GCamera:MotionPhoto="1"'}
  not:Orientation="8" t:Orientation="{orientation}" t:ImageWidth = '{width}' t:ImageWidths="3">
 <exif:PixelXDimension>{width}</exif:PixelXDimension><t:ImageLength>{height}</t:ImageLength>
 {stale and '<xmp:Thumbnails><rdf:Alt>old</rdf:Alt></xmp:Thumbnails>'}<dc:rights>© Me</dc:rights>
</rdf:Description>""".encode()
photo, old, head = picture(20, 10), packet(6, 20, 10, "stale"), b"XML:com.adobe.xmp\0"
turned, prefix = chunk(b"eXIf", exif(6)), b"http://ns.adobe.com/xap/1.0/\0"
for data in [
    png(photo, before=turned + chunk(b"iTXt", head + bytes(4) + old)),
    png(photo, after=turned + chunk(b"iTXt", head + b"\1\0en\0XMP\0" + zlib.compress(old))),
    with_segments(cjpeg(photo), segment(0xE1, b"Exif\0\0" + exif(6)) + segment(0xE1, prefix + old)),
]:
    command = "resize --scale 10 --keep-metadata"
    assert chunks(run(data, command + " -f png"))[b"iTXt"] == head + bytes(4) + packet(1, 100, 200, "")
    assert segment(0xE1, prefix + packet(6, 200, 100, "")) in run(data, command + " -f jpeg --no-orient")
PY
}

@test "metadata that cannot be kept draws a warning" {
  with_files <<'PY'
photo, command, head = picture(20, 10), "pad --pad 0 --keep-metadata -f ", b"XML:com.adobe.xmp\0"
large = chunk(b"iTXt", head + bytes(4) + b"x" * 5000000)
assert large in run(png(photo, before=large), command + "png")
for before, target, warning in [
    (large, "jpeg", "XMP is too large for a JPEG"),
    (chunk(b"eXIf", exif(1) + bytes(70000)), "jpeg", "EXIF is too large for a JPEG"),
    (chunk(b"eXIf", b"something else"), "png", "EXIF is damaged"),
    (chunk(b"iTXt", head + b"\1\0\0\0" + zlib.compress(b"x" * 17000000)), "png", "limit of 16 MiB"),
]:
    output = run(png(photo, before=before), command + target, warning=warning)
    assert output == run(png(photo), command + target)
extended = segment(0xE1, b"http://ns.adobe.com/xmp/extension/\0" + bytes(50))
run(with_segments(cjpeg(photo), extended), command + "jpeg", warning="extended XMP")
PY
}

@test "damaged EXIF and XMP never harm the picture" {
  with_files <<'PY'
photo, random = picture(8, 8), np.random.default_rng(2)
xmp = b'<a xmlns:t="http://ns.adobe.com/tiff/1.0/" t:ImageWidth="8"><t:ImageLength>8</t:ImageLength>'
for length in range(len(xmp) - 60, len(xmp) + 1):
    block = np.frombuffer(camera_exif(1), np.uint8).copy()
    block[random.integers(8, len(block), 9)] = random.choice([0, 1, 9, 200, 255], 9)
    before = chunk(b"eXIf", block[: random.integers(100, 400)].tobytes())
    before += chunk(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + xmp[:length])
    output = run(png(photo, before=before), "pad --pad 0 --keep-metadata --no-orient")
    assert chunks(output)[b"IDAT"] == chunks(run(png(photo), "pad --pad 0"))[b"IDAT"]
PY
}

@test "EXIF and XMP are copied from a PNG's chunks of text too" {
  with_files <<'PY'
def raw(kind, data, digits=None):
    digits = data.hex("\n", -36) if digits is None else digits
    return f"\n{kind}\n{len(data):8}\n{digits}\n".encode()
def text(keyword, value):
    return chunk(b"tEXt", keyword + b"\0" + value)
def packed(keyword, value):
    return chunk(b"zTXt", keyword + b"\0\0" + zlib.compress(value))
def copied(chunks, **expected):
    return run(png(picture(20, 10), after=chunks), "resize --scale 2 --keep-metadata -f jpeg", **expected)
block, packet = b"Exif\0\0" + camera_exif(6), b"<dc:rights>Me</dc:rights>"
for store in text, packed:
    for kind in "exif", "APP1":
        output = opened(copied(store(f"Raw profile type {kind}".encode(), raw(kind, block))))
        tags = output.getexif()
        assert (output.size, tags[0x112], tags[0x100], tags[0x8298]) == ((40, 20), 6, 40, "Someone")
    assert packet in copied(store(b"XML:com.adobe.xmp", packet))
    assert packet in copied(store(b"Raw profile type xmp", raw("xmp", packet, packet.hex().upper())))
old, own = text(b"Raw profile type exif", raw("exif", block)), chunk(b"eXIf", exif(1))
assert copied(old + own) == copied(own + old) == copied(own)
assert copied(text(b"Comment", packet)) == copied(b"")
copied(text(b"Raw profile type exif", raw("exif", block, "45")), warning="its EXIF is damaged")
PY
}
