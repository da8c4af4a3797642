#include "codecs/foreign.h"

#include <string.h>
#include <strings.h>

#include "core/path.h"

/* Each remedy keeps every sample. */
#define CONVERT ", which halfpix does not read; convert it to PNG, or to TIFF if it holds floats"
#define SAVE ", which halfpix does not read; save its samples with numpy.save"
#define FRAMES " video; export its frames as PNG"
#define DEVELOP "a camera's raw photo, which halfpix does not read; develop it to a 16-bit TIFF"

/* Pictures, with the extensions that only they have. */
static const struct {
    hp_signature signatures[6];
    const char *extensions, *advice;
} pictures[] = {
    {{HP_SIGNATURE(4, "ftypcrx "), HP_SIGNATURE(8, "CR\2\0"), HP_SIGNATURE(0, "IIRO"),
      HP_SIGNATURE(0, "MMOR"), HP_SIGNATURE(0, "IIU\0"), HP_SIGNATURE(0, "FUJIFILMCCD-RAW")},
     ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .kdc .mrw .nef .nrw .orf .pef .raf .rw2 .rwl "
     ".sr2 .srf .srw .x3f",
     DEVELOP},
    {{HP_SIGNATURE(0, "\xff\x0a"), HP_SIGNATURE(4, "JXL \r\n")}, ".jxl", "a JPEG XL" CONVERT},
    {{HP_SIGNATURE(4, "jP  \r\n"), HP_SIGNATURE(0, "\xff\x4f\xff\x51")},
     ".j2c .j2k .jp2 .jpf .jph .jpx",
     "a JPEG 2000" CONVERT},
    {{HP_SIGNATURE(128, "DICM\2\0")}, ".dcm .dicom", "a DICOM" SAVE},
    {{HP_SIGNATURE(344, "n+1\0"), HP_SIGNATURE(4, "n+2\0")}, ".nii .nii.gz", "a NIfTI" SAVE},
    {{HP_SIGNATURE(0, "#?RADIANCE")}, "", "a Radiance HDR" SAVE},
    {{HP_SIGNATURE(0, "SIMPLE  =")}, ".fits", "a FITS" SAVE},
    {{HP_SIGNATURE(0, "8BPS")}, ".psd", "a Photoshop file" CONVERT},
    {{HP_SIGNATURE(0, "P7\n")}, ".pam", "a PAM, which halfpix does not read; convert it to PNG"},
};

static const struct {
    hp_signature signature;
    const char *advice;
} others[] = {
    {HP_SIGNATURE(1, "PNG"), "a damaged PNG, perhaps sent as text; copy it again as binary"},
    {HP_SIGNATURE(4, "ftyp"), "an MP4 or QuickTime" FRAMES},
    {HP_SIGNATURE(0, "\x1a\x45\xdf\xa3"), "a Matroska or WebM" FRAMES},
    {HP_SIGNATURE(8, "AVI "), "an AVI" FRAMES},
    {HP_SIGNATURE(0, "\x89HDF"), "an HDF5" SAVE},
    {HP_SIGNATURE(0, "%PDF"), "a PDF" CONVERT},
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

bool hp_signature_outweighs_name(const hp_signature *signature, const char *path)
{
    return signature->bytes > 2 || !*hp_path_extension(path);
}

/* Whether `path` ends in one of the `extensions`, which spaces separate. */
static bool ends_in(const char *path, const char *extensions)
{
    size_t bytes = strlen(path);
    for (const char *at = extensions; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (bytes > length && strncasecmp(path + bytes - length, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

const char *hp_foreign_picture(const char *path, const uint8_t *head, int64_t bytes)
{
    for (int i = 0; i < HP_COUNT(pictures); i++) {
        bool is = ends_in(path, pictures[i].extensions);
        for (int s = 0; s < HP_COUNT(pictures[i].signatures); s++) {
            const hp_signature *signature = &pictures[i].signatures[s];
            is |= hp_signature_matches(signature, head, bytes) &&
                  hp_signature_outweighs_name(signature, path);
        }
        if (is)
            return pictures[i].advice;
    }
    return NULL;
}

const char *hp_foreign_advice(const uint8_t *head, int64_t bytes)
{
    const char *picture = hp_foreign_picture("", head, bytes);
    if (picture)
        return picture;
    for (int i = 0; i < HP_COUNT(others); i++)
        if (hp_signature_matches(&others[i].signature, head, bytes))
            return others[i].advice;
    int64_t first = 0;
    while (first < bytes - 1 && head[first] && strchr(" \t\n\v\f\r", head[first]))
        first++;
    return head[first] == '<' ? "HTML, SVG or other markup; check that it downloaded right" : NULL;
}
