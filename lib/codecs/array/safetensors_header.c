#include "codecs/array/safetensors_header.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_BYTES = 8, MAX_JSON_BYTES = 100000000 /* the format's */ };

#define DEFAULT_NAME "pixel_values"
#define NOTES_KEY "__metadata__" /* the one key that is no tensor */
#define corrupt(error, format, ...)                                                                \
    hp_fail(error, "its safetensors header is corrupt: " format "; save it again", __VA_ARGS__)
#define out_of_memory(error) hp_fail_memory(error, "out of memory for a safetensors header")

static const char *const type_codes[] = {
    [HP_F32] = "F32", [HP_F16] = "F16", [HP_U8] = "U8",     [HP_U16] = "U16", [HP_BF16] = "BF16",
    [HP_U32] = "U32", [HP_U64] = "U64", [HP_I8] = "I8",     [HP_I16] = "I16", [HP_I32] = "I32",
    [HP_I64] = "I64", [HP_F64] = "F64", [HP_BOOL] = "BOOL",
};

static json_t *parse(const char *text, int64_t bytes, hp_error *error)
{
    json_error_t fault;
    errno = 0; /* Jansson reports most of its failed allocations as mistakes in the text */
    json_t *tensors = json_loadb(text, bytes, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (!tensors && errno == ENOMEM)
        (void)out_of_memory(error);
    else if (!tensors)
        (void)corrupt(error, "%s", fault.text);
    return tensors;
}

/* An object with an entry for each tensor and perhaps one of notes, or NULL. The tensors' places
 * count from `data_start`. */
static json_t *load(hp_input *input, int64_t *data_start, hp_error *error)
{
    uint64_t stated;
    if (!hp_input_read_all(input, 0, &stated, LENGTH_BYTES, error))
        return NULL;
    if (stated > MAX_JSON_BYTES) {
        (void)corrupt(error, "its length is over the limit of %d bytes", MAX_JSON_BYTES);
        return NULL;
    }
    int64_t bytes = (int64_t)stated;
    *data_start = LENGTH_BYTES + bytes;
    int64_t size = hp_input_size(input, *data_start, error);
    if (size < 0 || (size < *data_start && !hp_input_truncated(error)))
        return NULL;
    char *text = malloc(bytes + 1);
    json_t *tensors = NULL;
    if (!text)
        (void)out_of_memory(error);
    else if (hp_input_read_all(input, LENGTH_BYTES, text, bytes, error))
        tensors = parse(text, bytes, error);
    free(text);
    return tensors;
}

/* A size or an offset; -1 if it is none. */
static int64_t count_of(const json_t *number)
{
    json_int_t value = json_is_integer(number) ? json_integer_value(number) : -1;
    return value >= 0 && value < HP_TOO_LARGE ? value : -1;
}

static bool place_of(const json_t *entry, hp_range *place)
{
    const json_t *offsets = json_object_get(entry, "data_offsets");
    *place = (hp_range){count_of(json_array_get(offsets, 0)), count_of(json_array_get(offsets, 1))};
    return json_array_size(offsets) == 2 && place->first >= 0 && place->end >= place->first;
}

/* The bytes of all tensors, which must add up to where the last one ends; otherwise -1. */
static int64_t data_bytes(json_t *tensors)
{
    int64_t sum = 0, end = 0;
    for (void *at = json_object_iter(tensors); at; at = json_object_iter_next(tensors, at)) {
        hp_range place;
        if (!place_of(json_object_iter_value(at), &place))
            return -1;
        sum = hp_min(sum + place.end - place.first, HP_TOO_LARGE);
        end = hp_max(end, place.end);
    }
    return sum == end ? end : -1;
}

static bool overlaps_another(json_t *tensors, const json_t *entry, hp_range own)
{
    for (void *at = json_object_iter(tensors); at; at = json_object_iter_next(tensors, at)) {
        const json_t *other = json_object_iter_value(at);
        hp_range place;
        if (other != entry && place_of(other, &place) &&
            hp_max(own.first, place.first) < hp_min(own.end, place.end))
            return true;
    }
    return false;
}

/* Fails with the first few names, for the user to choose from. */
static bool offer_names(json_t *tensors, const char *wanted, hp_error *error)
{
    enum { SHOWN = 4, NAME_BYTES = 70 };
    char names[SHOWN * (NAME_BYTES + 4) + 1] = "";
    void *at = json_object_iter(tensors);
    for (int i = 0; at && i < SHOWN; i++, at = json_object_iter_next(tensors, at))
        snprintf(names + strlen(names), NAME_BYTES + 5, "%s'%.*s'", i ? ", " : "", NAME_BYTES,
                 json_object_iter_key(at));
    const char *more = at ? ", ..." : "";
    if (wanted)
        return hp_fail(error, "it has no tensor '%.100s'; give --tensor one of its names: %s%s",
                       wanted, names, more);
    return hp_fail(error, "it holds %zu tensors (%s%s); choose one with --tensor, or save it alone",
                   json_object_size(tensors), names, more);
}

static bool read_type(const json_t *entry, hp_type *type, hp_error *error)
{
    const char *code = json_string_value(json_object_get(entry, "dtype"));
    if (!code)
        return corrupt(error, "%s", "the tensor has no dtype");
    for (int i = 0; i < HP_COUNT(type_codes); i++) {
        if (strcmp(code, type_codes[i]) == 0) {
            *type = i;
            return true;
        }
    }
    return hp_fail(error, "its type '%.30s' is not read; save the tensor as float32", code);
}

static bool read_shape(const json_t *entry, hp_dims *dims, hp_error *error)
{
    const json_t *shape = json_object_get(entry, "shape");
    if (json_array_size(shape) > HP_MAX_RANK)
        return hp_fail(error, "its tensor has over %d axes; reshape it", HP_MAX_RANK);
    bool ok = json_is_array(shape);
    for (dims->rank = 0; ok && dims->rank < (int)json_array_size(shape); dims->rank++) {
        dims->size[dims->rank] = count_of(json_array_get(shape, dims->rank));
        ok = dims->size[dims->rank] >= 0;
    }
    return ok || corrupt(error, "%s", "the tensor's shape is no list of sizes");
}

static bool describe(json_t *tensors, const char *name, hp_npy_header *tensor, int64_t *start,
                     hp_error *error)
{
    if (json_object_size(tensors) == 0)
        return hp_fail(error, "it holds no tensor");
    const json_t *entry =
        name ? json_object_get(tensors, name) : json_object_iter_value(json_object_iter(tensors));
    if (!entry || (!name && json_object_size(tensors) > 1))
        return offer_names(tensors, name, error);
    int64_t total = data_bytes(tensors);
    hp_range place;
    if (total < 0 || !place_of(entry, &place) || overlaps_another(tensors, entry, place))
        return corrupt(error, "%s", "its data_offsets do not follow one another");
    *tensor = (hp_npy_header){.followed = place.end < total};
    if (!read_type(entry, &tensor->type, error) || !read_shape(entry, &tensor->dims, error))
        return false;
    int64_t bytes = place.end - place.first;
    if (bytes != hp_mul(hp_dims_count(&tensor->dims), hp_type_bytes(tensor->type)))
        return corrupt(error, "%s of shape %s does not take %" PRId64 " bytes",
                       hp_type_name(tensor->type), hp_dims_text(&tensor->dims).text, bytes);
    *start += place.first;
    return true;
}

/* Sets the description's `native` to two strings: the tensor's name, and the notes as JSON. */
static bool keep_name_and_notes(hp_reader *reader, const char *name, const json_t *notes,
                                hp_error *error)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY, start = strlen(name) + 1;
    size_t bytes = notes ? json_dumpb(notes, NULL, 0, flags) : 0;
    char *words = hp_arena_zeroed(reader->arena, (int64_t)(start + bytes + 1), 1, error);
    if (!words)
        return false;
    memcpy(words, name, start);
    reader->description.native = (hp_bytes){(const uint8_t *)words, (int64_t)(start + bytes + 1)};
    return !notes || (bytes && json_dumpb(notes, words + start, bytes, flags) == bytes) ||
           out_of_memory(error);
}

bool hp_safetensors_find(hp_reader *reader, hp_npy_header *tensor, int64_t *start, hp_error *error)
{
    const char *name = reader->options.tensor_name;
    json_t *tensors = load(&reader->input, start, error);
    json_t *notes = json_incref(json_object_get(tensors, NOTES_KEY));
    json_object_del(tensors, NOTES_KEY);
    bool ok = tensors && describe(tensors, name, tensor, start, error);
    if (json_object_size(tensors) > 1)
        reader->extras = "its other tensors";
    if (ok && reader->options.find_extras)
        ok = keep_name_and_notes(
            reader, name ? name : json_object_iter_key(json_object_iter(tensors)), notes, error);
    json_decref(notes);
    json_decref(tensors);
    return ok;
}

int64_t hp_safetensors_size(hp_input *input)
{
    hp_error unused;
    int64_t start;
    json_t *tensors = load(input, &start, &unused);
    json_object_del(tensors, NOTES_KEY);
    int64_t bytes = tensors ? data_bytes(tensors) : -1;
    json_decref(tensors);
    return bytes < 0 ? -1 : start + bytes;
}

/* Adds the entry of an array whose samples start at `*at`, and moves that past them. */
static bool add_entry(json_t *header, const char *name, const hp_strided *array, json_int_t *at,
                      hp_error *error)
{
    if (strcmp(name, NOTES_KEY) == 0)
        return hp_fail(error, "no tensor may be called " NOTES_KEY "; give --tensor another name");
    json_t *shape = json_array();
    for (int i = 0; shape && i < array->dims.rank; i++) {
        if (json_array_append_new(shape, json_integer(array->dims.size[i])) != 0) {
            json_decref(shape);
            shape = NULL;
        }
    }
    json_error_t fault;
    json_int_t start = *at;
    *at += hp_mul(hp_dims_count(&array->dims), hp_type_bytes(array->type));
    json_t *entry =
        json_pack_ex(&fault, 0, "{s:{s:s,s:o,s:[I,I]}}", name, "dtype", type_codes[array->type],
                     "shape", shape, "data_offsets", start, *at);
    if (!entry && json_error_code(&fault) == json_error_invalid_utf8)
        return hp_fail(error, "a tensor's name must be UTF-8; give --tensor another");
    return json_object_update_new(header, entry) == 0 || out_of_memory(error);
}

static bool write_json(hp_output *output, const json_t *header, hp_error *error)
{
    /* Blanks after the JSON align the samples. */
    int64_t used = (int64_t)json_dumpb(header, NULL, 0, JSON_COMPACT);
    int64_t length = hp_round_up(used, LENGTH_BYTES);
    char *text = used ? malloc(LENGTH_BYTES + length) : NULL;
    bool ok = text && (int64_t)json_dumpb(header, text + LENGTH_BYTES, used, JSON_COMPACT) == used;
    if (ok) {
        memcpy(text, &length, LENGTH_BYTES);
        memset(text + LENGTH_BYTES + used, ' ', length - used);
    }
    ok = ok ? hp_output_write(output, text, LENGTH_BYTES + length, error) : out_of_memory(error);
    free(text);
    return ok;
}

/* `notes` is JSON, or empty. */
static bool write_header(hp_output *output, const char *const *names, const hp_strided *arrays,
                         int count, const char *notes, hp_error *error)
{
    json_t *header = json_object();
    json_int_t at = 0;
    bool ok = !*notes ||
              json_object_set_new(header, NOTES_KEY,
                                  json_loads(notes, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)) == 0 ||
              out_of_memory(error);
    for (int i = 0; ok && i < count; i++)
        ok = add_entry(header, names[i], &arrays[i], &at, error);
    ok = ok && write_json(output, header, error);
    json_decref(header);
    return ok;
}

bool hp_safetensors_write_named(hp_output *output, const char *const *names,
                                const hp_strided *arrays, int count, hp_error *error)
{
    return write_header(output, names, arrays, count, "", error);
}

bool hp_safetensors_write_header(hp_output *output, hp_type type, const hp_dims *dims,
                                 const hp_write_options *options, hp_error *error)
{
    const char *name = options->tensor_name ? options->tensor_name : DEFAULT_NAME;
    return write_header(output, &name, &(hp_strided){NULL, type, *dims}, 1, "", error);
}

bool hp_safetensors_rewrite_header(const hp_writer *writer, hp_error *error)
{
    const char *name = (const char *)writer->description.native.data;
    hp_strided array = {NULL, writer->tensor.type, writer->dims};
    return write_header(writer->output, &name, &array, 1, name + strlen(name) + 1, error);
}
