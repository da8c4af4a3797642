#include "tests/fuzz/picture.h"

#include <stdlib.h>
#include <string.h>

#include "codecs/module.h"
#include "steps/flip.h"
#include "steps/resize.h"

/* Writes the picture to `buffer`, and returns whether it could. */
static bool convert(const hp_recipe *recipe, hp_source source, const hp_codec *format,
                    hp_buffer *buffer)
{
    hp_output output = hp_output_to_buffer(buffer, "memory");
    return fuzz_write(recipe, source, format, &output);
}

static bool equal(const hp_buffer *a, const hp_buffer *b)
{
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

int fuzz_rewrite(const uint8_t *data, size_t bytes, const hp_codec *codec)
{
    hp_error unused;
    if (!hp_module_load(codec->module, codec->title, &unused)) /* every input would be refused */
        abort();
    if (hp_codec_of_head(data, hp_min((int64_t)bytes, HP_SIGNATURE_BYTES), &unused) != codec)
        return -1;
    hp_resize_options resize = {.size = {7, 5}, .mode = HP_RESIZE_BILINEAR};
    hp_step steps[] = {{hp_flip_plan_step, &(hp_flip_options){0}}, {hp_resize_plan_step, &resize}};
    bool blends = bytes & 1;
    hp_recipe recipe = fuzz_recipe(steps, 1 + blends);
    recipe.read.max_pixels = recipe.read.max_claimed_pixels = 1 << 12;
    recipe.read.kept_types = blends ? 0 : HP_ALL_TYPES;
    recipe.read.keep_palette = recipe.only_moves = !blends;
    recipe.read.allow_truncated = bytes & 2;
    recipe.read.volume = bytes & 4;
    recipe.drop_extras = true;
    hp_source source = {.bytes = data, .size = (int64_t)bytes, .replaced = bytes & 8};
    hp_buffer first = HP_EMPTY_BUFFER, again = HP_EMPTY_BUFFER;
    bool done = convert(&recipe, source, codec, &first);
    recipe = fuzz_recipe(NULL, 0);
    if (done && !convert(&recipe, (hp_source){.bytes = first.data, .size = first.size},
                         &hp_raw_codec, &again))
        abort();
    free(first.data);
    free(again.data);
    return 0;
}

int fuzz_picture(const uint8_t *data, size_t bytes, const hp_codec *codec)
{
    hp_error unused;
    if (bytes > FUZZ_PIPE_BYTES ||
        hp_codec_of_head(data, hp_min((int64_t)bytes, HP_SIGNATURE_BYTES), &unused) != codec)
        return -1;
    hp_source source = {.bytes = data, .size = (int64_t)bytes};
    hp_input input;
    if (codec->is_whole && hp_input_open(&input, source, &unused))
        codec->is_whole(&input);

    hp_recipe recipe = fuzz_recipe(NULL, 0);
    recipe.read.allow_truncated = data[bytes - 1] & 1;
    recipe.read.indexed = data[bytes - 1] & 2;
    const hp_codec *format = codec->types ? codec : &hp_raw_codec;
    hp_buffer first = HP_EMPTY_BUFFER, piped = HP_EMPTY_BUFFER, again = HP_EMPTY_BUFFER;
    bool done = convert(&recipe, source, format, &first);
    if (done != convert(&recipe, hp_source_named(fuzz_pipe(data, bytes)), format, &piped) ||
        (done && !equal(&first, &piped)))
        abort();
    hp_source written = {.bytes = first.data, .size = first.size};
    if (done && codec->types &&
        !(convert(&recipe, written, codec, &again) && equal(&first, &again)))
        abort();
    free(first.data);
    free(piped.data);
    free(again.data);
    return 0;
}
