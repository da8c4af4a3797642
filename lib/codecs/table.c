#include "codecs/table.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "codecs/foreign.h"
#include "core/path.h"

#define ADDRESS(name) &hp_##name##_codec,
#define NAME(name) #name,
#define NOTHING(name)
const hp_codec *const hp_codecs[] = {HP_CODECS(ADDRESS, ADDRESS) NULL};
const char *const hp_written_codec_names[] = {HP_CODECS(NAME, NOTHING) NULL};
enum { CODEC_COUNT = HP_COUNT(hp_codecs) - 1 };

const hp_codec *hp_codec_named(const char *name)
{
    for (int i = 0; name && i < CODEC_COUNT; i++)
        if (hp_codecs[i]->types && strcmp(hp_codecs[i]->name, name) == 0)
            return hp_codecs[i];
    return NULL;
}

const hp_codec *hp_codec_of_extension(const char *path)
{
    const char *extension = hp_path_extension(path);
    for (int i = 0; i < CODEC_COUNT; i++) {
        const hp_codec *codec = hp_codecs[i];
        for (int e = 0; e < HP_COUNT(codec->extensions) && codec->extensions[e]; e++)
            if (strcasecmp(extension, codec->extensions[e]) == 0)
                return codec;
    }
    return NULL;
}

static bool takes_head(const hp_codec *codec, const uint8_t *head, int64_t bytes)
{
    bool matches = !codec->signatures[0].text && codec->probe;
    for (int i = 0; i < HP_COUNT(codec->signatures); i++)
        matches |= hp_signature_matches(&codec->signatures[i], head, bytes);
    return matches && (!codec->probe || codec->probe(head, bytes));
}

static bool ends_in_signature(const hp_codec *codec, const uint8_t *head, int64_t bytes)
{
    for (int i = 0; i < HP_COUNT(codec->signatures); i++) {
        const hp_signature *signature = &codec->signatures[i];
        if (!signature->offset && bytes < signature->bytes && !memcmp(head, signature->text, bytes))
            return true;
    }
    return false;
}

const hp_codec *hp_codec_of_head(const uint8_t *head, int64_t bytes, hp_error *error)
{
    if (bytes == 0) {
        hp_error_set(error, NULL, "the file is empty");
        return NULL;
    }
    bool cut = false;
    for (int i = 0; i < CODEC_COUNT; i++) {
        if (takes_head(hp_codecs[i], head, bytes))
            return hp_codecs[i];
        cut |= ends_in_signature(hp_codecs[i], head, bytes);
    }
    const char *advice = hp_foreign_advice(head, bytes);
    if (cut)
        (void)hp_input_truncated(error);
    else if (advice)
        hp_error_set(error, NULL, "the file is %s", advice);
    else
        hp_error_set(
            error, NULL,
            "the file is no PNG, JPEG or .npy, nor of another format in halfpix-formats(7); "
            "convert it to one of those");
    return NULL;
}

const hp_codec *hp_codec_of_input(hp_input *input, hp_error *error)
{
    uint8_t head[HP_SIGNATURE_BYTES];
    int64_t bytes = hp_input_read(input, 0, head, sizeof head, error);
    const hp_codec *codec = bytes >= 0 ? hp_codec_of_head(head, bytes, error) : NULL;
    return codec && codec->variant ? codec->variant(input) : codec;
}

const hp_codec *hp_codec_of_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return hp_codec_of_extension(path);
    hp_input input;
    hp_error unused;
    const hp_codec *codec = hp_input_open(&input, (hp_source){.path = path}, &unused)
                                ? hp_codec_of_input(&input, &unused)
                                : NULL;
    hp_input_close(&input);
    return codec;
}

bool hp_codec_starts_picture(const uint8_t *head, int64_t bytes)
{
    /* Only the formats that come in streams count. Others, such as a TIFF after a camera's JPEG,
     * are more often a part of the same photo. */
    hp_error unused;
    const hp_codec *codec = hp_codec_of_head(head, bytes, &unused);
    return codec && codec->image && codec->measure;
}

const hp_codec *hp_codec_for_result(const hp_codec *input, bool to_pipe)
{
    const hp_codec *format = input->types ? input : input->written_as;
    return format && !(to_pipe && format->lossy) ? format : &hp_png_codec;
}

/* Joins those of the words that are not NULL. */
static hp_codec_list join(const char *const words[CODEC_COUNT])
{
    int left = 0;
    for (int i = 0; i < CODEC_COUNT; i++)
        left += words[i] != NULL;
    hp_codec_list list = {""};
    for (int i = 0; i < CODEC_COUNT; i++) {
        if (!words[i])
            continue;
        size_t used = strlen(list.text);
        left--;
        snprintf(list.text + used, sizeof list.text - used, "%s%s", words[i],
                 left > 1 ? ", "
                 : left   ? " or "
                          : "");
    }
    return list;
}

hp_codec_list hp_codecs_taking(unsigned flag)
{
    const char *words[CODEC_COUNT];
    for (int i = 0; i < CODEC_COUNT; i++)
        words[i] = hp_codecs[i]->takes & flag ? hp_codecs[i]->title : NULL;
    return join(words);
}

hp_codec_list hp_codecs_written_extensions(void)
{
    const char *words[CODEC_COUNT];
    for (int i = 0; i < CODEC_COUNT; i++)
        words[i] = hp_codecs[i]->types ? hp_codecs[i]->extensions[0] : NULL;
    return join(words);
}
