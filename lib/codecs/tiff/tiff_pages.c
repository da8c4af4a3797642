#include "codecs/tiff/tiff_pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/sizes.h"

int64_t hp_tiff_subfile_flags(hp_tiff_file *file, int64_t directory)
{
    hp_tiff_entry entry; /* they are sorted, and no tag is lower */
    bool stated = hp_tiff_entry_at(file, directory, 0, &entry) && entry.tag == HP_TAG_SUBFILE_TYPE;
    return stated
               ? hp_max(hp_tiff_number(file, &entry, 0), 0) & (HP_TIFF_SMALLER_COPY | HP_TIFF_MASK)
               : 0;
}

double hp_tiff_imagej_number(const char *description, const char *key, double otherwise)
{
    char start[32];
    int length = snprintf(start, sizeof start, "\n%s=", key);
    const char *line = strstr(description, start);
    double number = line ? strtod(line + length, NULL) : 0;
    return number > 0 && number <= INT32_MAX ? number : otherwise;
}

/* The tags that give a page its size and type. */
typedef struct {
    int64_t width, height, samples, bits, format, photometric;
} page_shape;

static page_shape shape_of(hp_tiff_file *file, int64_t directory)
{
    return (page_shape){hp_tiff_integer(file, directory, HP_TAG_WIDTH, 0),
                        hp_tiff_integer(file, directory, HP_TAG_HEIGHT, 0),
                        hp_tiff_integer(file, directory, HP_TAG_SAMPLES, 1),
                        hp_tiff_integer(file, directory, HP_TAG_BITS, 1),
                        hp_tiff_integer(file, directory, HP_TAG_SAMPLE_FORMAT, HP_TIFF_UNSIGNED),
                        hp_tiff_integer(file, directory, HP_TAG_PHOTOMETRIC, 0)};
}

static int64_t bytes_of(page_shape shape)
{
    int64_t row_bits = hp_mul(hp_mul(shape.width, shape.samples), shape.bits);
    return hp_max(hp_mul(hp_div_up(row_bits, 8), shape.height), 1);
}

hp_tiff_bare_stack hp_tiff_find_bare_stack(hp_tiff_file *file)
{
    const hp_tiff_bare_stack none = {0};
    char text[256];
    int64_t first = file->first;
    if (hp_tiff_next_directory(file, first) != 0)
        return none;
    hp_tiff_text_start(file, first, HP_TAG_DESCRIPTION, text, sizeof text);
    int64_t stated = (int64_t)hp_tiff_imagej_number(text, "images", 1);
    if (strncmp(text, "ImageJ=", strlen("ImageJ=")) != 0 || stated < 2 ||
        hp_tiff_integer(file, first, HP_TAG_COMPRESSION, HP_TIFF_UNCOMPRESSED) !=
            HP_TIFF_UNCOMPRESSED)
        return none;
    int64_t offset = hp_tiff_integer(file, first, HP_TAG_STRIP_OFFSETS, 0);
    int64_t bytes = bytes_of(shape_of(file, first));
    /* A page that another program took out of a stack may still have its description. */
    if (!offset || offset + 2 * bytes > file->size ||
        (first >= offset && first < offset + hp_mul(stated, bytes)))
        return none;
    int64_t there = hp_div_up(file->size - offset, bytes);
    return (hp_tiff_bare_stack){offset, bytes, hp_min(there, stated), there < stated};
}

int64_t hp_tiff_next_page(hp_tiff_file *file, int64_t after)
{
    enum { MOST_COPIES = 1000 }; /* of one page; more are directories that lead in a circle */
    hp_tiff_bare_stack bare = after ? hp_tiff_find_bare_stack(file) : (hp_tiff_bare_stack){0};
    if (bare.count) {
        int64_t next = (after == file->first ? bare.offset : after) + bare.page_bytes;
        return next < bare.offset + bare.count * bare.page_bytes ? next : bare.cut ? -1 : 0;
    }
    int64_t directory = after ? hp_tiff_next_directory(file, after) : file->first;
    for (int copies = 0; directory > 0 && hp_tiff_subfile_flags(file, directory); copies++)
        directory = copies < MOST_COPIES ? hp_tiff_next_directory(file, directory) : -1;
    if (directory < 0 || (directory > 0 && hp_tiff_count_entries(file, directory) < 0))
        return -1;
    return directory || after ? directory : file->first;
}

hp_tiff_survey hp_tiff_survey_pages(hp_tiff_file *file, bool compare)
{
    enum { LEAST_ENTRY_BYTES = 12 };
    hp_tiff_bare_stack bare = hp_tiff_find_bare_stack(file);
    hp_tiff_survey survey = {bare.count, bare.cut, .alike = true,
                             .relative_size = (double)bare.count};
    page_shape first = {0};
    int64_t landmark = 0, room = file->size; /* directories do not overlap */
    for (int64_t at = file->first, steps = 1, next; !bare.count && at; at = next, steps++) {
        next = hp_tiff_next_directory(file, at);
        room -= hp_tiff_count_entries(file, at) * LEAST_ENTRY_BYTES;
        survey.cut = next < 0;
        survey.circular = !survey.cut && (at == landmark || room < 0);
        if (survey.cut || survey.circular)
            break;
        if ((steps & (steps - 1)) == 0) /* Brent's method for finding a cycle */
            landmark = at;
        int64_t flags = hp_tiff_subfile_flags(file, at);
        survey.masks |= (flags & HP_TIFF_MASK) != 0;
        survey.count += !flags;
        if (flags || !compare)
            continue;
        page_shape shape = shape_of(file, at);
        if (survey.count == 1)
            first = shape;
        survey.alike &= memcmp(&shape, &first, sizeof shape) == 0;
        survey.relative_size += (double)bytes_of(shape) / (double)bytes_of(first);
    }
    survey.count = survey.circular ? 1 : hp_max(survey.count, 1);
    return survey;
}
