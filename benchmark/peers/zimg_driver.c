/* Resizes float planes with zimg, behind an interface that is flat enough for ctypes. */

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <zimg.h>

enum { ALIGNMENT = 64 };

struct resizer {
    zimg_filter_graph *graph;
    void *scratch;
};

static zimg_image_format plane_format(unsigned width, unsigned height, bool half)
{
    zimg_image_format format;

    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = width;
    format.height = height;
    format.pixel_type = half ? ZIMG_PIXEL_HALF : ZIMG_PIXEL_FLOAT;
    format.color_family = ZIMG_COLOR_GREY;
    return format;
}

void resizer_free(struct resizer *resizer)
{
    zimg_filter_graph_free(resizer->graph);
    free(resizer->scratch);
    free(resizer);
}

/* Plans a bilinear resize, or a cubic one with Keys's parameter `keys_a`. NULL on failure. */
struct resizer *resizer_new(unsigned in_width, unsigned in_height, unsigned out_width,
                            unsigned out_height, bool half, bool cubic, double keys_a)
{
    const zimg_image_format in = plane_format(in_width, in_height, half);
    const zimg_image_format out = plane_format(out_width, out_height, half);
    zimg_graph_builder_params params;
    size_t scratch_size;

    zimg_graph_builder_params_default(&params, ZIMG_API_VERSION);
    params.resample_filter = cubic ? ZIMG_RESIZE_BICUBIC : ZIMG_RESIZE_BILINEAR;
    params.filter_param_a = 0; /* Mitchell and Netravali's B and C */
    params.filter_param_b = -keys_a;
    /* The default stops short of AVX-512, which is the fair match when halfpix is held to AVX2. */
    const char *isa = getenv("HALFPIX_ISA");
    params.cpu_type = isa && strcmp(isa, "avx2") == 0 ? ZIMG_CPU_AUTO : ZIMG_CPU_AUTO_64B;

    struct resizer *resizer = calloc(1, sizeof(*resizer));
    if (!resizer)
        return NULL;
    resizer->graph = zimg_filter_graph_build(&in, &out, &params);
    if (resizer->graph && !zimg_filter_graph_get_tmp_size(resizer->graph, &scratch_size))
        resizer->scratch = aligned_alloc(ALIGNMENT, (scratch_size / ALIGNMENT + 1) * ALIGNMENT);
    if (!resizer->scratch) {
        resizer_free(resizer);
        return NULL;
    }
    return resizer;
}

/* Resizes `planes` planes. Strides are in bytes; they and the addresses are multiples of 64. */
bool resizer_run(const struct resizer *resizer, size_t planes, const char *in,
                 ptrdiff_t in_plane_stride, ptrdiff_t in_row_stride, char *out,
                 ptrdiff_t out_plane_stride, ptrdiff_t out_row_stride)
{
    for (size_t i = 0; i < planes; i++, in += in_plane_stride, out += out_plane_stride) {
        const zimg_image_buffer_const source = {ZIMG_API_VERSION,
                                                {{in, in_row_stride, ZIMG_BUFFER_MAX}}};
        const zimg_image_buffer target = {ZIMG_API_VERSION,
                                          {{out, out_row_stride, ZIMG_BUFFER_MAX}}};

        if (zimg_filter_graph_process(resizer->graph, &source, &target, resizer->scratch, NULL,
                                      NULL, NULL, NULL))
            return false;
    }
    return true;
}
