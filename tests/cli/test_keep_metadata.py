"""--keep-metadata: what is kept is true of the output, and holds no picture."""

import base64
import json
import struct
import subprocess
import zlib
from pathlib import Path
from xml.dom import minidom

import numpy as np
from imagefiles import (
    camera_exif,
    chunk,
    chunks,
    cjpeg,
    exif,
    noise,
    opened,
    picture,
    png,
    refused,
    run,
    saved,
    segment,
    with_segments,
)
from PIL import Image
from tifffiles import pages, tiff


def test_resolution_is_carried_between_the_formats_and_turns_with_the_picture():
    def dpi(data, options):
        return tuple(np.rint(opened(run(data, f"resize --scale 2 {options}")).info.get("dpi", ())))

    for source in ("PNG", "JPEG"):
        data = saved(picture(20, 10), source, dpi=(300, 150), exif=b"Exif\0\0" + exif(6))
        for target in ("png", "jpeg"):
            for option in "", "--keep-metadata":
                assert dpi(data, f"-f {target} {option}") == (300, 600)
                assert dpi(data, f"-f {target} {option} --no-orient") == (600, 300)
            square = saved(picture(20, 10), source, dpi=(300, 300))
            assert dpi(square, f"-f {target}") == ()
            assert dpi(square, f"-f {target} --keep-metadata") == (300, 300)
    jpeg = cjpeg(picture(20, 10))
    assert dpi(jpeg[:13] + b"\2\0\x64\0\x64" + jpeg[18:], "-f png --keep-metadata") == (254, 254)
    camera = with_segments(jpeg, segment(0xE1, b"Exif\0\0" + camera_exif(1)))
    assert dpi(camera, "-f png --keep-metadata") == (600, 300)
    for target in ("png", "jpeg"):
        assert run(jpeg, f"pad --pad 1 -f {target} --keep-metadata") == run(
            jpeg, f"pad --pad 1 -f {target}"
        )


def test_exif_keeps_its_tags_gains_the_true_size_and_orientation_and_loses_its_thumbnail():
    photo = picture(20, 10)
    for order in "<>":
        block = camera_exif(6, order)
        for data in (
            png(photo, after=chunk(b"eXIf", block)),
            saved(photo, "JPEG", exif=b"Exif\0\0" + block),
        ):
            for options, orientation, size, across in [
                ("-f png", 1, (20, 40), 300),
                ("-f jpeg", 1, (20, 40), 300),
                ("-f jpeg --no-orient", 6, (40, 20), 600),
            ]:
                output = run(data, f"resize --scale 2 --keep-metadata {options}")
                tags = opened(output).getexif()
                inner = tags.get_ifd(0x8769)
                assert (tags[0x112], tags[0x11A], tags[0x8298]) == (orientation, across, "Someone")
                assert (tags[0x100], tags[0x101]) == (inner[0xA002], inner[0xA003]) == size
                assert b"thumbnail" not in output and b"maker's note" not in output
            assert b"Someone" not in run(data, "pad --pad 1")
    output = run(
        png(photo, before=chunk(b"eXIf", block + b"tail")), "resize --size 70000x1 --keep-metadata"
    )
    assert (
        opened(output).getexif()[0x100] == 70000
        and b"thumbnail" not in output
        and b"tail" not in output
    )


def test_xmp_likewise_as_attributes_or_as_elements_and_the_rest_of_it_stays():
    def packet(orientation, width, height, stale):
        return f"""<rdf:Description xmlns:t="http://ns.adobe.com/tiff/1.0/"
  xmlns:exif='http://ns.adobe.com/exif/1.0/' xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:GCamera="http://ns.google.com/photos/1.0/camera/"{stale and ' GCamera:MotionPhoto="1"'}
  not:Orientation="8" t:Orientation="{orientation}" t:ImageWidth = '{width}' t:ImageWidths="3">
 <exif:PixelXDimension>{width}</exif:PixelXDimension><t:ImageLength>{height}</t:ImageLength>
 {stale and "<xmp:Thumbnails><rdf:Alt>old</rdf:Alt></xmp:Thumbnails>"}<dc:rights>© Me</dc:rights>
</rdf:Description>""".encode()

    photo, old, head = picture(20, 10), packet(6, 20, 10, "stale"), b"XML:com.adobe.xmp\0"
    turned, prefix = chunk(b"eXIf", exif(6)), b"http://ns.adobe.com/xap/1.0/\0"
    for data in [
        png(photo, before=turned + chunk(b"iTXt", head + bytes(4) + old)),
        png(photo, after=turned + chunk(b"iTXt", head + b"\1\0en\0XMP\0" + zlib.compress(old))),
        with_segments(
            cjpeg(photo), segment(0xE1, b"Exif\0\0" + exif(6)) + segment(0xE1, prefix + old)
        ),
    ]:
        command = "resize --scale 10 --keep-metadata"
        assert chunks(run(data, command + " -f png"))[b"iTXt"] == head + bytes(4) + packet(
            1, 100, 200, ""
        )
        assert segment(0xE1, prefix + packet(6, 200, 100, "")) in run(
            data, command + " -f jpeg --no-orient"
        )


def test_metadata_that_cannot_be_kept_draws_a_warning():
    photo, command, head = (
        picture(20, 10),
        "pad --pad 0 --keep-metadata -f ",
        b"XML:com.adobe.xmp\0",
    )
    large = chunk(b"iTXt", head + bytes(4) + b"x" * 5000000)
    assert large in run(png(photo, before=large), command + "png")
    refused(png(photo, before=large), "XMP is too large for a JPEG", command + "jpeg")
    for before, target, warning in [
        (chunk(b"iTXt", head + bytes(4) + "<x/>".encode("utf-16")), "png", "not in UTF-8"),
        (chunk(b"eXIf", b"something else"), "png", "EXIF is damaged"),
        (
            chunk(b"iTXt", head + b"\1\0\0\0" + zlib.compress(b"x" * 17000000)),
            "png",
            "limit of 16 MiB",
        ),
    ]:
        output = run(png(photo, before=before), command + target, warning=warning)
        assert output == run(png(photo), command + target)
    extended = segment(0xE1, b"http://ns.adobe.com/xmp/extension/\0" + bytes(50))
    run(with_segments(cjpeg(photo), extended), command + "jpeg", warning="extended XMP")


def test_damaged_exif_and_xmp_never_harm_the_picture():
    photo, random = picture(8, 8), np.random.default_rng(2)
    xmp = b'<a xmlns:t="http://ns.adobe.com/tiff/1.0/" t:ImageWidth="8">'
    xmp += b"<t:ImageLength>8</t:ImageLength>"
    for length in range(len(xmp) - 60, len(xmp) + 1):
        block = np.frombuffer(camera_exif(1), np.uint8).copy()
        block[random.integers(8, len(block), 9)] = random.choice([0, 1, 9, 200, 255], 9)
        before = chunk(b"eXIf", block[: random.integers(100, 400)].tobytes())
        before += chunk(b"iTXt", b"XML:com.adobe.xmp" + bytes(5) + xmp[:length])
        output = run(png(photo, before=before), "pad --pad 0 --keep-metadata --no-orient")
        assert chunks(output)[b"IDAT"] == chunks(run(png(photo), "pad --pad 0"))[b"IDAT"]


def test_exif_and_xmp_are_copied_from_a_pngs_chunks_of_text_too():
    def raw(kind, data, digits=None):
        digits = data.hex("\n", -36) if digits is None else digits
        return f"\n{kind}\n{len(data):8}\n{digits}\n".encode()

    def text(keyword, value):
        return chunk(b"tEXt", keyword + b"\0" + value)

    def packed(keyword, value):
        return chunk(b"zTXt", keyword + b"\0\0" + zlib.compress(value))

    def copied(chunks, **expected):
        return run(
            png(picture(20, 10), after=chunks),
            "resize --scale 2 --keep-metadata -f jpeg",
            **expected,
        )

    block, packet = b"Exif\0\0" + camera_exif(6), b"<dc:rights>Me</dc:rights>"
    for store in text, packed:
        for kind in "exif", "APP1":
            output = opened(copied(store(f"Raw profile type {kind}".encode(), raw(kind, block))))
            tags = output.getexif()
            assert (output.size, tags[0x112], tags[0x100], tags[0x8298]) == (
                (40, 20),
                6,
                40,
                "Someone",
            )
        assert packet in copied(store(b"XML:com.adobe.xmp", packet))
        assert packet in copied(
            store(b"Raw profile type xmp", raw("xmp", packet, packet.hex().upper()))
        )
    old, own = text(b"Raw profile type exif", raw("exif", block)), chunk(b"eXIf", exif(1))
    assert copied(old + own) == copied(own + old) == copied(own)
    assert XMP not in copied(text(b"Comment", packet))
    copied(text(b"Raw profile type exif", raw("exif", block, "45")), warning="its EXIF is damaged")


PREVIEW = saved(noise(24, 24, 3), "JPEG")
DEPTHS = noise(600).tobytes()  # a picture with no signature
XMP = b"http://ns.adobe.com/xap/1.0/\0"


def tags_in(data):
    """What ExifTool finds in a file, which must be no fault."""
    Path("found").write_bytes(data)
    done = subprocess.run(["exiftool", "-j", "-n", "-u", "found"], capture_output=True, check=True)
    (found,) = json.loads(done.stdout)
    assert "Warning" not in found and "Error" not in found, found
    return found


def has_no_picture(output):
    for secret in PREVIEW[-200:], DEPTHS:
        for code in bytes, base64.b85encode, lambda data: data.hex().encode():
            assert code(secret)[:24] not in output
    for secret in PREVIEW, DEPTHS:
        assert base64.b64encode(secret)[-60:-30] not in output


def test_exif_keeps_text_and_settings_but_no_picture_in_any_tag():
    block = Image.Exif()
    comment = b"UNICODE\0" + ("Grüße, " * 30).encode("utf-16-be")
    inner = {37500: b"small note", 37510: comment, 36867: "2020:01:02 03:04:05", 34855: 200}
    inner |= {50000: PREVIEW, 50001: DEPTHS, 50002: base64.b64encode(DEPTHS).decode()}
    inner |= {50003: tuple(DEPTHS), 40965: {1: "R98"}}
    block.update({270: "A caption", 315: "Me", 50740: DEPTHS, 34377: PREVIEW, 40092: PREVIEW})
    block.update({34665: inner, 34853: {1: "N", 2: (52.0, 30.0, 0.0)}})
    photo = saved(picture(20, 10), "JPEG", exif=block)
    for target in "jpeg", "png", "webp", "tiff":
        output = run(photo, f"crop --size 4x4 --keep-metadata -f {target}")
        for file in output, run(output, "flip --keep-metadata -f jpeg"):
            has_no_picture(file)
            assert b"small note" not in file
            found = tags_in(file)
            assert (found["ImageDescription"], found["Artist"]) == ("A caption", "Me")
            assert (found["ISO"], found["GPSLatitude"], found["InteropIndex"]) == (200, 52.5, "R98")
            assert found["UserComment"].strip() == ("Grüße, " * 30).strip()
    assert comment in run(photo, "flip --keep-metadata -f jpeg")
    assert "Grüße".encode("utf-16-le") in run(photo, "flip --keep-metadata -f tiff")


def test_xmp_loses_a_picture_whatever_its_namespace_and_encoding():
    def packet(attributes="", elements=""):
        return (
            '<r xmlns:a="urn:maker" xmlns:dc="http://purl.org/dc/elements/1.1/"'
            f' a:Hash="{DEPTHS[:64].hex()}"{attributes}>{elements}<dc:description>'
            + "An ordinary caption, if a long one. " * 60
            + "</dc:description></r>"
        ).encode()

    def kept(xmp):
        photo = with_segments(cjpeg(picture(20, 10)), segment(0xE1, XMP + xmp))
        text = chunks(run(photo, "crop --size 4x4 --keep-metadata -f png"))[b"iTXt"]
        minidom.parseString(text[22:])
        return text[22:]

    lines = base64.encodebytes(DEPTHS).decode()
    for text in [
        base64.b64encode(PREVIEW).decode(),
        "data:image/png;base64," + base64.b64encode(saved(noise(2, 2, 1), "PNG")).decode(),
        base64.urlsafe_b64encode(DEPTHS).decode(),
        DEPTHS.hex(),
        lines.replace("\n", "&#xA;"),
        lines.replace("\n", "\n      "),
        base64.b85encode(2 * DEPTHS).decode().translate(str.maketrans("<>&", "[],")),
    ]:
        assert kept(packet(f' a:Data="{text}"')) == packet()
        assert kept(packet("", f'<a:Data a:Kind="1">{text}</a:Data>')) == packet()
        assert kept(packet("", f"<a:Data><![CDATA[{text}]]></a:Data><!-- {text} -->")) == packet()
        assert kept(packet("", f"<a:List><a:li>{text}</a:li></a:List>")) == packet(
            "", "<a:List></a:List>"
        )
    for text in (
        json.dumps({f"Key{i}": i for i in range(300)}, separators=",:"),
        str(list(DEPTHS)).replace(" ", ""),
    ):
        assert kept(packet("", f"<a:Text>{text}</a:Text>")) == packet(
            "", f"<a:Text>{text}</a:Text>"
        )
    depth = ' D:Near="1" xmlns:D="http://ns.google.com/photos/1.0/depthmap/"'
    assert kept(packet(depth, "<D:Far>9</D:Far><D:Mime/>")) == packet()


def data_set(record, number, value):
    return struct.pack(">BBBH", 0x1C, record, number, len(value)) + value


def test_a_tiff_keeps_iptc_and_its_description_but_no_preview():
    caption = data_set(2, 0, b"\0\4") + data_set(2, 120, b"A caption") + data_set(2, 25, b"key")
    long_preview = b"\x1c\2\xca\x80\4" + struct.pack(">I", len(DEPTHS)) + DEPTHS
    iptc = long_preview + caption + data_set(8, 10, DEPTHS) + data_set(2, 230, PREVIEW)
    iptc += bytes(-len(iptc) % 4)
    resources = b"8BIM\4\x0c\0\0" + struct.pack(">I", len(PREVIEW)) + PREVIEW
    for order in "<>":
        words = struct.unpack(f"{order}{len(iptc) // 4}I", iptc)
        extra = [(33723, 4, len(words), words), (34377, 1, len(resources), resources)]
        data = tiff(picture(20, 10), byteorder=order, description="Words", extratags=extra)
        output = run(data, "crop --size 4x4 --keep-metadata")
        has_no_picture(output)
        assert pages(output)[0].tags[33723].value == caption
        found = tags_in(output)
        assert (found["Caption-Abstract"], found["ImageDescription"]) == ("A caption", "Words")
        assert b"A caption" not in run(data, "flip") and b"Words" not in run(data, "flip")


def test_a_description_of_how_pages_are_stored_is_left_behind():
    for text in '{"shape": [10, 20, 3]}', "Aperio Image Library|MPP = 0.25":
        assert (
            270
            not in pages(
                run(tiff(picture(20, 10), description=text), "pad --pad 1 --keep-metadata")
            )[0].tags
        )


def test_comments_reach_a_tiffs_tags_unless_they_hold_a_picture():
    texts = {b"Author": b"Me", b"Comment": b"Words", b"Title": base64.b64encode(DEPTHS)}
    before = b"".join(chunk(b"tEXt", keyword + b"\0" + text) for keyword, text in texts.items())
    photo = png(picture(20, 10), before=before)
    for target in "png", "jpeg", "tiff":
        output = run(photo, f"flip --keep-metadata -f {target}")
        has_no_picture(output)
        assert b"Words" in output
    tags = pages(output)[0].tags
    assert (tags["Artist"].value, tags["ImageDescription"].value) == ("Me", "Words")
