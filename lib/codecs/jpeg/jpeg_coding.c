#include "codecs/jpeg/jpeg_coding.h"

#include <string.h>

enum { LUMA, CHROMA };

typedef struct {
    uint8_t steps[2][DCTSIZE2]; /* the least quantisation step of each frequency */
    uint8_t across, down;       /* 2 where chroma has half the samples or fewer, and otherwise 1 */
} coding;

/* A table may come as late as its channel's first scan, and then counts as the finest. */
static void refine(uint8_t steps[DCTSIZE2], j_decompress_ptr codec, unsigned number)
{
    const JQUANT_TBL *table = number < NUM_QUANT_TBLS ? codec->quant_tbl_ptrs[number] : NULL;
    for (int i = 0; i < DCTSIZE2; i++)
        steps[i] = (uint8_t)hp_clamp(table ? table->quantval[i] : 1, 1, steps[i]);
}

bool hp_jpeg_record_coding(hp_reader *reader, j_decompress_ptr codec, hp_error *error)
{
    coding *found = hp_arena_alloc(reader->arena, 1, sizeof *found, error);
    if (!found)
        return false;
    memset(found->steps, UINT8_MAX, sizeof found->steps);
    found->across = found->down = 2;
    /* Each channel of RGB or CMYK has a share in both luma and chroma. */
    bool apart = codec->jpeg_color_space != JCS_RGB && codec->jpeg_color_space != JCS_CMYK;
    for (int c = 0; c < codec->num_components; c++) {
        const jpeg_component_info *channel = &codec->comp_info[c];
        bool is_chroma = c == 1 || c == 2;
        if (!is_chroma || !apart)
            refine(found->steps[LUMA], codec, channel->quant_tbl_no);
        if (!is_chroma && apart)
            continue;
        refine(found->steps[CHROMA], codec, channel->quant_tbl_no);
        if (2 * channel->h_samp_factor > codec->max_h_samp_factor)
            found->across = 1;
        if (2 * channel->v_samp_factor > codec->max_v_samp_factor)
            found->down = 1;
    }
    reader->description.native = (hp_bytes){(const uint8_t *)found, sizeof *found};
    return true;
}

void hp_jpeg_set_coding(j_compress_ptr codec, const hp_writer *writer)
{
    enum { FIRST_TRANSPOSING_ORIENTATION = 5 };
    const hp_write_options *options = &writer->options;
    jpeg_component_info *luma = &codec->comp_info[0];
    jpeg_set_quality(codec, options->quality, TRUE);
    if (options->full_chroma)
        luma->h_samp_factor = luma->v_samp_factor = 1;
    if (!options->as_fine_as_input || writer->description.native.size != sizeof(coding))
        return;
    const coding *input = (const coding *)writer->description.native.data;
    /* Where the picture is turned, each axis is as fine as the finer of the input's two. */
    bool turned = writer->applied_orientation >= FIRST_TRANSPOSING_ORIENTATION ||
                  writer->description.matrix.at[0][1] != 0;
    for (int table = LUMA; !options->quality_given && table <= CHROMA; table++) {
        UINT16 *steps = codec->quant_tbl_ptrs[table]->quantval;
        for (int i = 0; i < DCTSIZE2; i++) {
            int mirrored = turned ? i % DCTSIZE * DCTSIZE + i / DCTSIZE : i;
            int64_t finer = hp_min(input->steps[table][i], input->steps[table][mirrored]);
            steps[i] = (UINT16)hp_min(steps[i], finer);
        }
    }
    if (options->chroma_given)
        return;
    if (input->across == 1 || (turned && input->down == 1))
        luma->h_samp_factor = 1;
    if (input->down == 1 || (turned && input->across == 1))
        luma->v_samp_factor = 1;
}
