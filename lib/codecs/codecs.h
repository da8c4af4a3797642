/* What reader.c and writer.c share with the files of each format. */
#ifndef HP_CODECS_CODECS_H
#define HP_CODECS_CODECS_H

#include "codecs/reader.h"
#include "codecs/writer.h"

/* Each fills in a reader whose input is open, as hp_reader_open promises. */
bool hp_png_open_reader(hp_reader *reader, hp_error *error);
bool hp_jpeg_open_reader(hp_reader *reader, hp_error *error);
bool hp_npy_open_reader(hp_reader *reader, hp_error *error);
bool hp_flo_open_reader(hp_reader *reader, hp_error *error);

/* The same for an array in memory, which has no input and reads as a .npy file would. */
bool hp_array_open_reader(hp_reader *reader, const hp_strided *array, hp_error *error);

/* Each does the work of hp_writer_open. */
bool hp_png_open_writer(hp_writer *writer, hp_error *error);
bool hp_jpeg_open_writer(hp_writer *writer, hp_error *error);
bool hp_array_open_writer(hp_writer *writer, hp_error *error); /* .npy and raw */

/* Fills in the reader for an interleaved image that is read in order, and checks the limits. */
bool hp_reader_set_image(hp_reader *reader, int64_t width, int64_t height, int channels,
                         hp_type type, hp_error *error);

/* The factor for hp_reader_reduce. */
int hp_jpeg_choose_reduction(const hp_reader *reader, int64_t most);

#define HP_TRUNCATED "the file is truncated"

/* For a file that ends before its pixels do, as `cause` says. Under --allow-truncated this warns,
 * and the reader goes on to fill the rest. Otherwise it fails. */
bool hp_reader_accept_cut(hp_reader *reader, const char *cause, hp_error *error);

/* For an input that goes on with another picture. */
void hp_reader_warn_of_more_pictures(hp_reader *reader);

/* Sets `metadata` to the writer's, changed to be true of its picture, or to none. */
bool hp_writer_metadata(const hp_writer *writer, hp_metadata *metadata, hp_error *error);

/* The length of the ICC profile that starts `data`; 0 if that is not a whole profile. */
int64_t hp_profile_length(const uint8_t *data, int64_t bytes);

/* Sets up `recolour` for CMYK and --to-srgb, and drops a profile that misfits what comes out. */
bool hp_colour_open(hp_reader *reader, hp_error *error);
void hp_colour_close(hp_reader *reader);

#define HP_PROFILE_LEFT_OUT                                                                        \
    "its ICC profile is damaged or not for its channels, and is left out of the output"

#define hp_profile_too_large(error)                                                                \
    hp_fail(error, "its ICC profile is over the limit of %d MiB; strip or replace the profile",    \
            HP_MAX_PROFILE_BYTES >> 20)

#endif
