/* This is C++ only to catch what libde265 throws when memory runs out. */
#include <cstring>
#include <exception>
#include <libde265/de265.h>
#include <memory>

#include "codecs/exceptions.h"

extern "C" {
#include "codecs/heif/heif_boxes.h"
#include "codecs/heif/module/hevc_check.h"
#include "codecs/heif/module/hevc_decode.h"
}

namespace
{

/* The types of NAL unit that a still picture is made of. */
enum { FIRST_KEY_SLICE = 16, IDR_SLICE = 19, OTHER_IDR_SLICE = 20, LAST_KEY_SLICE = 21 };
enum { VIDEO_PARAMETERS = 32, SEQUENCE_PARAMETERS = 33, PICTURE_PARAMETERS = 34 };

enum { SIZE_SLACK = 1024 }; /* how far a coded picture may reach past what is shown of it */

/* libde265 need not say that a slice has ended early, and leaves the blocks after it unwritten. So
 * each block of the smallest size starts with this mark, which decoding it overwrites. */
enum { BLOCK_SIDE = 16 };
const uint8_t mark[8] = {0x9e, 0x03, 0xf1, 0x48, 0xd7, 0x2c, 0x65, 0xba};

/* Otherwise libde265 makes its tables anew for each tile, under a lock that a fork may copy. */
__attribute__((constructor)) void keep_tables()
{
    de265_init();
}

struct decoding {
    std::unique_ptr<de265_decoder_context, decltype(&de265_free_decoder)> decoder;
    int64_t width, height;
    hp_arena *arena;
    hp_hevc_picture *picture;
    hp_error *error;
    int slices = 0;
    bool out_of_memory = false;
    uint8_t *luma = nullptr;
    int64_t luma_stride = 0, luma_rows = 0, block_bytes = 0, luma_row_bytes = 0;

    template <typename action> void for_each_block(action act)
    {
        for (int64_t y = 0; y < luma_rows; y += BLOCK_SIDE)
            for (int64_t at = 0; at < luma_row_bytes; at += block_bytes)
                act(luma + y * luma_stride + at);
    }

    void note(const char *damage)
    {
        picture->damage = picture->damage ? picture->damage : damage;
    }

    bool allocate(const de265_image_spec *spec, de265_image *image)
    {
        de265_chroma chroma = de265_get_chroma_format(image);
        for (int c = 0; c < (chroma == de265_chroma_mono ? 1 : 3); c++) {
            int64_t sample_bytes = de265_get_bits_per_pixel(image, c) > 8 ? 2 : 1;
            int64_t row_bytes = (spec->width >> (c && chroma != de265_chroma_444)) * sample_bytes;
            int64_t stride = hp_round_up(row_bytes, HP_ALIGNMENT);
            int64_t rows = spec->height >> (c && chroma == de265_chroma_420);
            void *plane = hp_arena_zeroed(arena, rows + 1, stride, error); /* it reads ahead */
            if (!plane)
                return false;
            de265_set_image_plane(image, c, plane, static_cast<int>(stride), this);
            if (c == 0) {
                luma = static_cast<uint8_t *>(plane);
                luma_stride = stride, luma_rows = rows, luma_row_bytes = row_bytes;
                block_bytes = BLOCK_SIDE * sample_bytes;
            }
        }
        for_each_block([](uint8_t *block) { memcpy(block, mark, sizeof mark); });
        return true;
    }

    /* libde265 takes our memory only if it does not expect to run the filter SAO. So that is off
     * until it has asked. */
    void lend_memory()
    {
        de265_image_allocation functions = {
            [](de265_decoder_context *context, de265_image_spec *spec, de265_image *image,
               void *self) -> int {
                decoding *own = static_cast<decoding *>(self);
                de265_set_parameter_bool(context, DE265_DECODER_PARAM_DISABLE_SAO, false);
                own->out_of_memory |= !own->allocate(spec, image);
                return !own->out_of_memory;
            },
            [](de265_decoder_context *, de265_image *, void *) {}};
        de265_set_image_allocation_functions(decoder.get(), &functions, this);
        de265_set_parameter_bool(decoder.get(), DE265_DECODER_PARAM_DISABLE_SAO, true);
    }

    /* Passes on the parameters and the slices of the first picture. False if no more are wanted. */
    bool push(hp_bytes unit)
    {
        hp_bytes rest = unit;
        uint64_t head = hp_take(&rest, 2), type = head >> 9 & 63, layer = head >> 3 & 63;
        bool slice = type >= FIRST_KEY_SLICE && type <= LAST_KEY_SLICE;
        if (!rest.size || layer ||
            !(slice || (type >= VIDEO_PARAMETERS && type <= PICTURE_PARAMETERS)))
            return true;
        if (slices && (!slice || rest.data[0] & 0x80)) /* that bit starts a picture */
            return false;
        if (type == SEQUENCE_PARAMETERS &&
            !hp_hevc_parameters_fit(unit, width + SIZE_SLACK, height + SIZE_SLACK)) {
            note("its HEVC parameters are invalid");
            return false;
        }
        /* Any other slice may copy from a missing picture, which libde265 makes up in memory of its
         * own, and then marks the result as faulty. */
        if (slice && type != IDR_SLICE && type != OTHER_IDR_SLICE)
            de265_set_parameter_bool(decoder.get(), DE265_DECODER_PARAM_SUPPRESS_FAULTY_PICTURES,
                                     true);
        slices += slice;
        int bytes = static_cast<int>(hp_min(unit.size, INT32_MAX));
        out_of_memory |= de265_push_NAL(decoder.get(), unit.data, bytes, 0, nullptr) != DE265_OK;
        return true;
    }

    /* The settings end in lists of NAL units, and the data is one more such list. Each unit follows
     * its length. */
    void push_all(hp_bytes settings, hp_bytes data)
    {
        enum { LENGTH_BYTES_AT = 21 };
        hp_take_bytes(&settings, LENGTH_BYTES_AT);
        int length_bytes = static_cast<int>(hp_take(&settings, 1) & 3) + 1;
        for (uint64_t lists = hp_take(&settings, 1); lists; lists--) {
            hp_take(&settings, 1); /* the type of its units */
            for (uint64_t units = hp_take(&settings, 2); units && settings.size; units--)
                if (!push(hp_take_bytes(&settings, hp_take(&settings, 2))))
                    return;
        }
        while (data.size) {
            uint64_t length = hp_take(&data, length_bytes);
            if (length > static_cast<uint64_t>(data.size))
                note("some of its HEVC data is missing");
            if (!push(hp_take_bytes(&data, length)))
                return;
        }
    }

    void heed(de265_error result)
    {
        out_of_memory |= result == DE265_ERROR_OUT_OF_MEMORY ||
                         result == DE265_WARNING_CANNOT_APPLY_SAO_OUT_OF_MEMORY;
        /* Entry points serve only its own threads, so a wrong one changes no pixel. */
        if (result != DE265_OK && result != DE265_WARNING_INCORRECT_ENTRY_POINT_OFFSET)
            note(de265_get_error_text(result));
    }

    void take(const de265_image *image)
    {
        if (!image || de265_get_image_plane_user_data(image, 0) != this)
            return note("a picture cannot be decoded");
        if (de265_get_image_width(image, 0) < width || de265_get_image_height(image, 0) < height)
            return note("a picture is smaller than its header says");
        for_each_block([this](uint8_t *block) {
            if (memcmp(block, mark, sizeof mark) == 0) {
                memset(block, 0, sizeof mark);
                note("a picture ends early");
            }
        });
        de265_chroma chroma = de265_get_chroma_format(image);
        picture->plane_count = chroma == de265_chroma_mono ? 1 : 3;
        for (int c = 0; c < picture->plane_count; c++) {
            int stride;
            const uint8_t *data = de265_get_image_plane(image, c, &stride);
            picture->planes[c] = {data, stride, de265_get_bits_per_pixel(image, c),
                                  c && chroma != de265_chroma_444, c && chroma == de265_chroma_420};
        }
        picture->matrix = de265_get_image_matrix_coefficients(image);
        picture->full_range = de265_get_image_full_range_flag(image);
    }

    bool run(hp_bytes settings, hp_bytes data)
    {
        if (!decoder)
            return false;
        lend_memory();
        push_all(settings, data);
        out_of_memory |= de265_flush_data(decoder.get()) != DE265_OK;
        de265_error result = DE265_OK;
        const de265_image *image = nullptr;
        for (int more = 1; more && !image && result == DE265_OK && !out_of_memory;) {
            heed(result = de265_decode(decoder.get(), &more));
            image = de265_peek_next_picture(decoder.get());
        }
        while ((result = de265_get_warning(decoder.get())) != DE265_OK)
            heed(result);
        if (!out_of_memory)
            take(image);
        return !out_of_memory;
    }
};

} // namespace

bool hp_hevc_decode(hp_bytes settings, hp_bytes data, int64_t width, int64_t height,
                    hp_arena *arena, hp_hevc_picture *picture, hp_error *error)
{
    *picture = {};
    if (!hp_ready_to_throw())
        return hp_fail_memory(error, "out of memory decoding the HEIC");
    try {
        decoding state = {
            {de265_new_decoder(), de265_free_decoder}, width, height, arena, picture, error};
        if (state.run(settings, data))
            return true;
    } catch (const std::bad_alloc &) {
    } catch (const std::exception &) {
        *picture = {};
        picture->damage = "a picture cannot be decoded";
        return true;
    }
    return hp_fail_memory(error, "out of memory decoding the HEIC");
}
