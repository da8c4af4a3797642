"""A Pillow image gives what its file does."""

import io

import halfpix
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from support import PHOTO, noise, same

SHRINK = "resize --size 11x7"


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def in_mode(mode):
    if mode == "I;16":
        return Image.frombytes(mode, (30, 20), noise(20, 60).tobytes())
    return Image.fromarray(noise(20, 30, 4)).convert(mode)


def check(text, data):
    chain = halfpix.Chain(text)
    same(chain(Image.open(io.BytesIO(data))), chain(data))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
@pytest.mark.parametrize("options", ["", "--unscaled", "--input-layout hwc", "--background 0.5"])
def test_each_mode(mode, options):
    check(f"{SHRINK} {options}", saved(in_mode(mode)))


def test_indices_and_a_transparent_colour():
    check(f"{SHRINK} --indexed", saved(in_mode("P")))
    for image in in_mode("L"), in_mode("RGB"):
        check(SHRINK, saved(image, transparency=image.getpixel((1, 1))))


def test_an_orientation_is_applied_once():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(in_mode("RGB"), "JPEG", exif=exif)
    check("flip", data)
    check("flip --no-orient", data)
    chain = halfpix.Chain("flip")
    same(chain(ImageOps.exif_transpose(Image.open(io.BytesIO(data)))), chain(data))


def test_a_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    data = saved(in_mode("RGB"), "JPEG", icc_profile=swapped)
    assert (halfpix.Chain("flip --to-srgb")(data) != halfpix.Chain("flip")(data)).any()
    check("flip --to-srgb", data)
    check("flip", data)


@pytest.mark.parametrize("mode", ["CMYK", "HSV", "I", "F"])
def test_other_modes_raise(mode):
    with pytest.raises(halfpix.Error, match=f"mode {mode} is not taken"):
        halfpix.Chain(SHRINK)(Image.new(mode, (9, 9)))


def test_a_cut_file_raises():
    with pytest.raises(halfpix.Error, match=r"^input 0: Pillow .*truncated"):
        halfpix.Chain(SHRINK).batch([Image.open(io.BytesIO(PHOTO.read_bytes()[:1500]))])


def test_a_pngs_gamma_reaches_the_chain(tmp_path):
    notes, path = PngImagePlugin.PngInfo(), tmp_path / "linear.png"
    notes.add(b"gAMA", (100000).to_bytes(4, "big"))
    Image.new("RGB", (4, 4), (55, 55, 55)).save(path, pnginfo=notes)
    with Image.open(path) as image:
        assert halfpix.Chain("flip --to-srgb")(image) == pytest.approx(128 / 255, abs=0.5 / 255)
