/* The table of formats, and finding one by its name, by a file's name or by a file's content. All
 * of these functions may be called from any thread. */
#ifndef HP_CODECS_TABLE_H
#define HP_CODECS_TABLE_H

#include "codecs/codec.h"

/* A row for each format: WRITTEN(x) or READ_ONLY(x) stands for hp_x_codec, whose name is "x".
 * Content is probed in this order, and messages list the formats in it. */
#define HP_CODECS(WRITTEN, READ_ONLY)                                                              \
    WRITTEN(png)                                                                                   \
    WRITTEN(jpeg)                                                                                  \
    WRITTEN(webp)                                                                                  \
    WRITTEN(avif)                                                                                  \
    WRITTEN(exr)                                                                                   \
    WRITTEN(tiff)                                                                                  \
    WRITTEN(npy)                                                                                   \
    WRITTEN(safetensors)                                                                           \
    WRITTEN(raw)                                                                                   \
    WRITTEN(pnm)                                                                                   \
    WRITTEN(pfm)                                                                                   \
    WRITTEN(flo)                                                                                   \
    READ_ONLY(bmp)                                                                                 \
    READ_ONLY(heic)                                                                                \
    READ_ONLY(gif)                                                                                 \
    /* the end of the table */

#define HP_DECLARE_CODEC(name) extern const hp_codec hp_##name##_codec;
HP_CODECS(HP_DECLARE_CODEC, HP_DECLARE_CODEC)

/* Every codec, and the names of those that are written. Each list ends in NULL. */
extern const hp_codec *const hp_codecs[];
extern const char *const hp_written_codec_names[];

/* The codec that is written and has this name; NULL if there is none, or `name` is NULL. */
const hp_codec *hp_codec_named(const char *name);

/* The codec with the extension of `path`, in any letter case; NULL if there is none. */
const hp_codec *hp_codec_of_extension(const char *path);

/* The codec for a file that starts with the `bytes` of `head`. NULL if it cannot be read, with an
 * error that says what it is, if that is known. */
const hp_codec *hp_codec_of_head(const uint8_t *head, int64_t bytes, hp_error *error);

/* The same for an open input. */
const hp_codec *hp_codec_of_input(hp_input *input, hp_error *error);

/* The same for the regular file at `path`. Anything else, such as a pipe, is left unopened and
 * goes by its extension. */
const hp_codec *hp_codec_of_file(const char *path);

/* Whether `head`, which follows a picture in its file, is the start of another. */
bool hp_codec_starts_picture(const uint8_t *head, int64_t bytes);

/* The format of a result where none is asked for: that of its `input` if that is written, but not
 * a lossy one on a pipe, where another program is about to work on it. */
const hp_codec *hp_codec_for_result(const hp_codec *input, bool to_pipe);

/* Lists for messages, such as "PNG, JPEG or .npy". */
typedef struct {
    char text[200];
} hp_codec_list;
hp_codec_list hp_codecs_taking(unsigned flag); /* one of HP_TAKES_ */
hp_codec_list hp_codecs_written_extensions(void);

#endif
