/* All that a model's image processor makes of a list of pictures: the pixels, padded and joined,
 * and the small tensors beside them. models/keys.h says what those are.
 *
 * Measure each picture, lay the dict out and allocate it. Then, for each picture and on any thread,
 * write its result to its place and fill in its keys. */
#ifndef HP_PIPELINE_DICT_H
#define HP_PIPELINE_DICT_H

#include "pipeline/job.h"
#include "steps/model_step.h"

typedef struct {
    /* From hp_dict_measure */
    hp_sides input;
    const hp_pieces *pieces;
    hp_type type;
    hp_dims dims;   /* of its job's result */
    bool has_items; /* the first of those axes counts items */
    /* From hp_dict_lay_out: its place in the keys for each picture, and that of its first item */
    int64_t number, first_item;
} hp_dict_picture;

typedef struct {
    /* The caller sets these. */
    const hp_model *model;
    hp_dict_picture *pictures;
    int64_t count;        /* at least 1 */
    const size_t *groups; /* the lengths of the inner lists, which add up to that; or NULL */
    int64_t group_count;

    /* From hp_dict_lay_out. The pixels come first, and have no key. */
    int entries;
    const char *names[1 + HP_MAX_KEYS];
    const hp_key *keys[1 + HP_MAX_KEYS];
    hp_strided arrays[1 + HP_MAX_KEYS]; /* in C order */
    int item_axis;                      /* the first axis of the pixels that is an item's own */
} hp_model_dict;

/* The model of a recipe that suits a dict, or NULL with the error set. */
const hp_model *hp_dict_model(const hp_recipe *recipe, hp_error *error);

/* Measures the picture of a job that is planned for an array in C,H,W. What that needs goes to
 * `arena`. Returns false with the job's error set. */
bool hp_dict_measure(hp_dict_picture *picture, const hp_model *model, hp_job *job, hp_arena *arena);

/* Whether a picture can be in one list with the dict's first. */
bool hp_dict_joins(const hp_model_dict *dict, const hp_dict_picture *picture, hp_error *error);

/* Works out the entries' shapes. If a picture does not join the first, sets `*culprit` to it. */
bool hp_dict_lay_out(hp_model_dict *dict, int64_t *culprit, hp_error *error);

/* Allocates the entries; without `whole`, only those that do not grow with the pixels. */
bool hp_dict_allocate(hp_model_dict *dict, bool whole, hp_arena *arena, hp_error *error);

/* Where the result of picture number `index` goes, in the shape of its job. */
hp_strided hp_dict_place(const hp_model_dict *dict, int64_t index);

/* Writes that picture's part of each entry that has been allocated, apart from the pixels. */
void hp_dict_fill(const hp_model_dict *dict, int64_t index);

/* Writes a dict that is laid out as a safetensors file, which has no place for text. Each of
 * `files` ends with the samples of its picture's job, and its `data` may be freed and cleared. */
bool hp_dict_write(hp_model_dict *dict, hp_buffer *files, hp_output *output, hp_error *error);

/* Runs a planned job of that model, and writes the dict of its one picture in that way. */
bool hp_dict_write_job(const hp_model *model, hp_job *job, hp_output *output);

#endif
