/* A dict as a safetensors file. */
#include <stdlib.h>

#include "codecs/array/safetensors_header.h"
#include "pipeline/dict.h"

static bool write_entries(const hp_model_dict *dict, hp_output *output, hp_error *error)
{
    /* The widest types go first, so that every sample is aligned. */
    const char *names[1 + HP_MAX_KEYS];
    hp_strided arrays[1 + HP_MAX_KEYS];
    int count = 0;
    for (int bytes = 8; bytes > 0; bytes /= 2) {
        for (int i = 0; i < dict->entries; i++) {
            bool text = dict->keys[i] && dict->keys[i]->form == HP_AS_TEXT;
            if (!text && hp_type_bytes(dict->arrays[i].type) == bytes) {
                names[count] = dict->names[i];
                arrays[count++] = dict->arrays[i];
            }
        }
    }
    bool ok = hp_safetensors_write_named(output, names, arrays, count, error);
    for (const hp_strided *array = arrays; ok && array < arrays + count; array++)
        ok = hp_output_write(output, array->data,
                             hp_dims_count(&array->dims) * hp_type_bytes(array->type), error);
    return ok;
}

bool hp_dict_write(hp_model_dict *dict, hp_buffer *files, hp_output *output, hp_error *error)
{
    hp_arena arena = {0};
    bool ok = hp_dict_allocate(dict, true, &arena, error);
    for (int64_t i = 0; ok && i < dict->count; i++) {
        hp_strided place = hp_dict_place(dict, i);
        int64_t count = hp_dims_count(&place.dims);
        hp_strided_write(&place, 0,
                         files[i].data + files[i].size - count * hp_type_bytes(place.type), count);
        hp_dict_fill(dict, i);
        free(files[i].data);
        files[i].data = NULL;
    }
    ok = ok && write_entries(dict, output, error);
    hp_arena_free(&arena);
    return ok;
}

bool hp_dict_write_job(const hp_model *model, hp_job *job, hp_output *output)
{
    hp_dict_picture picture;
    hp_model_dict dict = {model, &picture, 1};
    hp_buffer file = HP_EMPTY_BUFFER;
    hp_output pixels = hp_output_to_buffer(&file, output->name);
    bool ok = hp_dict_measure(&picture, model, job, &job->arena) &&
              hp_dict_lay_out(&dict, &(int64_t){0}, &job->error) &&
              hp_job_write(job, NULL, &pixels) && hp_dict_write(&dict, &file, output, &job->error);
    free(file.data);
    return ok;
}
