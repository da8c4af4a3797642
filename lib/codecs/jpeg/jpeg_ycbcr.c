#include "codecs/jpeg/jpeg_ycbcr.h"

static bool is_same_or_double(int luma, int chroma)
{
    return luma == chroma || luma == 2 * chroma;
}

bool hp_jpeg_has_ycbcr(j_decompress_ptr codec)
{
    if (codec->jpeg_color_space != JCS_YCbCr)
        return codec->jpeg_color_space == JCS_GRAYSCALE;
    const jpeg_component_info *y = codec->comp_info, *cb = y + 1, *cr = y + 2;
    return cb->h_samp_factor == cr->h_samp_factor && cb->v_samp_factor == cr->v_samp_factor &&
           is_same_or_double(y->h_samp_factor, cb->h_samp_factor) &&
           is_same_or_double(y->v_samp_factor, cb->v_samp_factor);
}

hp_ycbcr hp_jpeg_ycbcr_layout(j_decompress_ptr codec, const hp_reader *reader)
{
    const jpeg_component_info *chroma = &codec->comp_info[codec->num_components - 1];
    int block = DCTSIZE / reader->reduction;
    hp_ycbcr layout = {.planes = codec->num_components,
                       .height = block * codec->max_v_samp_factor,
                       .across = codec->max_h_samp_factor / chroma->h_samp_factor,
                       .down = codec->max_v_samp_factor / chroma->v_samp_factor};
    /* libjpeg reduces chroma less if that saves upsampling it both ways. It only repeats chroma
     * where a block has become one pixel, and in a picture of up to two samples across. */
    if (reader->reduction > 1 && layout.across == 2 && layout.down == 2)
        layout.across = layout.down = 1;
    int64_t width = reader->tensor.shape.w;
    layout.interpolated = block > 1 && (layout.across == 1 || width > 4);

    /* libjpeg smooths the blocks of an unfinished progressive file, differently at a cut. */
    hp_range wanted = codec->progressive_mode ? (hp_range){0, width} : reader->wanted[HP_AXIS_W];
    int64_t unit = (int64_t)block * codec->max_h_samp_factor, reach = layout.across - 1;
    layout.columns = (hp_range){hp_max(wanted.first - reach, 0) / unit * unit,
                                hp_min(hp_round_up(wanted.end + reach, unit), width)};
    /* An odd number of cache lines, so that the rows of a block do not compete for one set. */
    int64_t bytes = hp_round_up(layout.columns.end - layout.columns.first, unit);
    layout.stride = hp_round_up(bytes, HP_ALIGNMENT) | HP_ALIGNMENT;
    return layout;
}

void hp_jpeg_ycbcr_start(j_decompress_ptr codec, const hp_reader *reader)
{
    hp_range columns = reader->ycbcr.columns;
    JDIMENSION left = (JDIMENSION)columns.first, width = (JDIMENSION)(columns.end - columns.first);
    codec->scale_denom = reader->reduction;
    jpeg_start_decompress(codec);
    jpeg_crop_scanline(codec, &left, &width);
    /* libjpeg crops only when it has started for whole pixels, though a crop just limits the
     * blocks that it transforms. So it is moved on from that state to the next in its list, in
     * which it gives raw data. It checks the state in each call. */
    codec->raw_data_out = TRUE;
    codec->global_state++;
}

static void read_block_row(j_decompress_ptr codec, const hp_ycbcr *layout, uint8_t *to)
{
    JSAMPROW rows[HP_YCBCR_PLANES][MAX_SAMP_FACTOR * DCTSIZE];
    JSAMPARRAY planes[HP_YCBCR_PLANES] = {rows[0], rows[1], rows[2]};
    for (int plane = 0; plane < layout->planes; plane++) {
        codec->comp_info[plane].component_needed = to != NULL; /* or else it is not transformed */
        for (int row = 0; to && row < hp_ycbcr_plane_rows(layout, plane); row++)
            rows[plane][row] = to + hp_ycbcr_offset(layout, plane, row);
    }
    jpeg_read_raw_data(codec, planes, layout->height);
}

void hp_jpeg_ycbcr_read(j_decompress_ptr codec, const hp_reader *reader, const hp_view *view,
                        hp_range rows)
{
    const hp_ycbcr layout = reader->ycbcr;
    hp_range wanted = hp_ycbcr_needs(&layout, reader->wanted[HP_AXIS_H], reader->tensor.shape.h);
    for (int64_t row = rows.first; row < rows.end; row++) {
        bool kept = view && row >= wanted.first && row < wanted.end;
        read_block_row(codec, &layout, kept ? hp_view_row(view, 0, row) : NULL);
    }
}
