#include "codecs/avif/module/avif_module.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "codecs/module.h"

bool hp_avif_allocate_planes(avifImage *image, bool alpha, hp_error *error)
{
    avifPixelFormatInfo format;
    avifGetPixelFormatInfo(image->yuvFormat, &format);
    uint32_t sample_bytes = image->depth > 8 ? 2 : 1;
    image->imageOwnsYUVPlanes = true;
    for (int p = 0; p < (format.monochrome ? 1 : 3); p++) {
        int shift_x = p ? format.chromaShiftX : 0, shift_y = p ? format.chromaShiftY : 0;
        image->yuvRowBytes[p] = ((image->width + shift_x) >> shift_x) * sample_bytes;
        image->yuvPlanes[p] = calloc((image->height + shift_y) >> shift_y, image->yuvRowBytes[p]);
        if (!image->yuvPlanes[p])
            return hp_avif_out_of_memory(error);
    }
    if (!alpha)
        return true;
    image->imageOwnsAlphaPlane = true;
    image->alphaRowBytes = image->width * sample_bytes;
    image->alphaPlane = calloc(image->height, image->alphaRowBytes);
    return image->alphaPlane || hp_avif_out_of_memory(error);
}

bool hp_avif_check_room(int64_t bytes, hp_error *error)
{
    enum { SPARE_BYTES = 8 << 20 };
    void *room = mmap(NULL, bytes + SPARE_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return hp_avif_out_of_memory(error);
    munmap(room, bytes + SPARE_BYTES);
    return true;
}

static const hp_codec_functions functions = {hp_avif_open_reader, hp_avif_open_writer};
HP_MODULE(&functions);
