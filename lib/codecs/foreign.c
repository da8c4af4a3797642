#include "codecs/foreign.h"

#include <string.h>

/* Each remedy keeps every sample. */
#define CONVERT ", which halfpix does not read; convert it to PNG, or to TIFF if it holds floats"
#define SAVE ", which halfpix does not read; save its samples with numpy.save"
#define FRAMES " video; export its frames as PNG"

static const struct {
    hp_signature signature;
    const char *advice;
} kinds[] = {
    {HP_SIGNATURE(1, "PNG"), "a damaged PNG, perhaps sent as text; copy it again as binary"},
    {HP_SIGNATURE(4, "ftypcrx "), "a Canon raw photo; develop it to a 16-bit TIFF"},
    {HP_SIGNATURE(4, "ftyp"), "an MP4 or QuickTime" FRAMES},
    {HP_SIGNATURE(0, "\x1a\x45\xdf\xa3"), "a Matroska or WebM" FRAMES},
    {HP_SIGNATURE(8, "AVI "), "an AVI" FRAMES},
    {HP_SIGNATURE(0, "#?RADIANCE"), "a Radiance HDR" SAVE},
    {HP_SIGNATURE(0, "SIMPLE  ="), "a FITS" SAVE},
    {HP_SIGNATURE(0, "\x89HDF"), "an HDF5" SAVE},
    {HP_SIGNATURE(0, "\xff\x0a"), "a JPEG XL" CONVERT},
    {HP_SIGNATURE(4, "JXL "), "a JPEG XL" CONVERT},
    {HP_SIGNATURE(4, "jP  "), "a JPEG 2000" CONVERT},
    {HP_SIGNATURE(0, "8BPS"), "a Photoshop file" CONVERT},
    {HP_SIGNATURE(0, "%PDF"), "a PDF" CONVERT},
    {HP_SIGNATURE(0, "P7\n"), "a PAM, which halfpix does not read; convert it to PNG"},
    {HP_SIGNATURE(0, "PK\3\4"),
     "a ZIP archive, such as .npz or .pt; unzip a .npz, or save each array with numpy.save"},
    {HP_SIGNATURE(0, "\x1f\x8b"), "compressed by gzip; pipe it through zcat"},
    {HP_SIGNATURE(0, "version https://"), "a Git LFS pointer; run git lfs pull"},
    {HP_SIGNATURE(0, "\0\5\x16\7"), "macOS metadata (AppleDouble), not the image itself"},
};

bool hp_signature_matches(const hp_signature *signature, const uint8_t *head, int64_t bytes)
{
    return signature->text && bytes >= signature->offset + signature->bytes &&
           memcmp(head + signature->offset, signature->text, signature->bytes) == 0;
}

const char *hp_foreign_advice(const uint8_t *head, int64_t bytes)
{
    for (int i = 0; i < HP_COUNT(kinds); i++)
        if (hp_signature_matches(&kinds[i].signature, head, bytes))
            return kinds[i].advice;
    int64_t first = 0;
    while (first < bytes - 1 && head[first] && strchr(" \t\n\v\f\r", head[first]))
        first++;
    return head[first] == '<' ? "HTML, SVG or other markup; check that it downloaded right" : NULL;
}
