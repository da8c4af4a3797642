#include "pipeline/dict.h"

#include <string.h>

#include "plan/orient.h"
#include "steps/resize.h"

static const char task[] = "the task is panoptic";
static const hp_dict only_pixels;

static const hp_dict *form_of(const hp_model *model)
{
    return model->class && model->class->dict ? model->class->dict : &only_pixels;
}

const hp_model *hp_dict_model(const hp_recipe *recipe, hp_error *error)
{
    const hp_model_use *use = NULL;
    for (int i = 0; !use && i < recipe->step_count; i++)
        use = hp_model_of_step(&recipe->steps[i]);
    if (!use || !use->alone)
        hp_error_set(error, NULL,
                     "all of a model's tensors need a chain that starts with preset --from, and "
                     "has no further step but one such as convert-fp16");
    else if (recipe->layout == HP_LAYOUT_HWC || recipe->squeeze || recipe->batch_axis ||
             recipe->fast_decode)
        hp_error_set(error, NULL,
                     "all of a model's tensors have the library's shapes and bits; leave out "
                     "--layout, --squeeze, --batch-axis and --fast-decode");
    else
        return &use->model;
    return NULL;
}

static hp_sides sides_of(hp_shape shape)
{
    return (hp_sides){(double)shape.w, (double)shape.h};
}

bool hp_dict_measure(hp_dict_picture *picture, const hp_model *model, hp_job *job, hp_arena *arena)
{
    const hp_chain *chain = &job->chain;
    const hp_tensor *source = hp_reader_result(&job->reader);
    if (source->type != HP_U8 || job->reader.dims.rank > 3 ||
        (!chain->from_image && source->shape.c != 1 && source->shape.c != 3))
        return hp_fail(&job->error,
                       "a model's processor takes one gray or RGB picture of uint8, not %s of "
                       "shape %s",
                       hp_type_name(source->type), hp_dims_text(&job->reader.dims).text);
    hp_shape in = source->shape;
    if (hp_orient_transposes(hp_job_orientation(job))) {
        in.w = source->shape.h;
        in.h = source->shape.w;
    }
    hp_parser parser = {arena};
    hp_pieces *pieces = hp_model_pieces(model, sides_of(in), &parser);
    if (!pieces) {
        job->error = parser.error;
        return false;
    }
    const hp_step *first = job->recipe->steps;
    if (!model->by_size)
        pieces->size =
            sides_of(first->plan == hp_resize_plan_step ? hp_resize_shape(first->options, in) : in);
    if (!model->by_size && chain->grid[HP_AXIS_W])
        pieces->grid = (hp_sides){(double)chain->grid[HP_AXIS_W], (double)chain->grid[HP_AXIS_H]};
    if (pieces->count == 0) {
        hp_sides result = sides_of(chain->tensor.shape);
        pieces->piece[pieces->count++] =
            (hp_piece){.grid = {1, 1}, result, model->pads_picture ? pieces->size : result};
    }
    *picture = (hp_dict_picture){sides_of(in), pieces, chain->tensor.type, job->dims,
                                 chain->rank == 4 || (model->class && model->class->patches.size)};
    return true;
}

static int64_t items_of(const hp_dict_picture *picture)
{
    return picture->has_items ? picture->dims.size[0] : 1;
}

static void add_axis(hp_dims *dims, int64_t size)
{
    dims->size[dims->rank++] = size;
}

static void add_axes(hp_dims *dims, const hp_dims *more, int first)
{
    for (int i = first; i < more->rank; i++)
        add_axis(dims, more->size[i]);
}

static hp_dims item_of(const hp_dict_picture *picture)
{
    hp_dims item = {0};
    add_axes(&item, &picture->dims, picture->has_items);
    return item;
}

bool hp_dict_joins(const hp_model_dict *dict, const hp_dict_picture *picture, hp_error *error)
{
    hp_dims first = item_of(dict->pictures), own = item_of(picture);
    if ((dict->model->pads_list && first.rank == 3 && own.rank == 3) || hp_dims_equal(&own, &first))
        return true;
    return hp_fail(error,
                   "its result has shape %s, but the first picture's has %s, and this model does "
                   "not pad a list; give them one at a time",
                   hp_dims_text(&own).text, hp_dims_text(&first).text);
}

/* The shape that holds an item of any picture. */
static bool find_item(const hp_model_dict *dict, hp_dims *item, int64_t *culprit, hp_error *error)
{
    *item = item_of(dict->pictures);
    for (int64_t i = 1; i < dict->count; i++) {
        if (!hp_dict_joins(dict, &dict->pictures[i], error)) {
            *culprit = i;
            return false;
        }
        hp_dims own = item_of(&dict->pictures[i]);
        for (int axis = 0; axis < item->rank; axis++)
            item->size[axis] = hp_max(item->size[axis], own.size[axis]);
    }
    return true;
}

/* Gives each picture its places, and sets the axes that come first in the keys for each picture and
 * for each item. */
static void place_pictures(hp_model_dict *dict, hp_join join, hp_dims *pictures, hp_dims *items)
{
    bool grouped = join >= HP_JOIN_GROUPS, listed = grouped && dict->groups;
    int64_t groups = join == HP_JOIN_PICTURES ? dict->count : listed ? dict->group_count : 1;
    int64_t most_pictures = 0, most_items = 0;
    /* The first round finds how much room a group has. */
    for (int round = 0; round < 2; round++) {
        hp_dict_picture *picture = dict->pictures;
        for (int64_t group = 0; group < groups; group++) {
            int64_t length = listed ? (int64_t)dict->groups[group] : dict->count / groups, used = 0;
            for (int64_t i = 0; i < length; i++, picture++) {
                picture->number = group * most_pictures + i;
                picture->first_item = group * most_items + used;
                used += items_of(picture);
            }
            most_pictures = hp_max(most_pictures, length);
            most_items = hp_max(most_items, used);
        }
    }
    *pictures = grouped ? (hp_dims){2, {groups, most_pictures}} : (hp_dims){1, {dict->count}};
    *items = join == HP_JOIN_ITEMS ? (hp_dims){1, {most_items}}
             : join == HP_JOIN_GROUP_PICTURES
                 ? (hp_dims){3, {groups, most_pictures, items_of(dict->pictures)}}
                 : (hp_dims){2, {groups, most_items}};
}

/* Adds the axes that the key has for one picture or item. All pictures agree on them. */
static void add_own_axes(hp_dims *dims, hp_key_value value, const hp_pieces *pieces,
                         const hp_dims *item)
{
    if (value == HP_KEY_ROW_MASK || value == HP_KEY_POSITIONS)
        add_axis(dims, (int64_t)pieces->rows);
    switch (value) {
    case HP_KEY_EMPTY:
        add_axis(dims, 0);
        break;
    case HP_KEY_TASK:
        add_axis(dims, sizeof task - 1);
        break;
    case HP_KEY_GRID:
    case HP_KEY_INPUT_SIZE:
    case HP_KEY_SIZE:
    case HP_KEY_CELL:
    case HP_KEY_POSITIONS:
        add_axis(dims, 2);
        break;
    case HP_KEY_FRAME_GRID:
        add_axis(dims, 3);
        break;
    case HP_KEY_TILE_MASK:
        add_axis(dims, (int64_t)pieces->least_items);
        break;
    case HP_KEY_MASK:
        add_axes(dims, item, 1);
        break;
    case HP_KEY_CELL_MASK:
        add_axis(dims, (int64_t)pieces->piece->cell.h);
        add_axis(dims, (int64_t)pieces->piece->cell.w);
        break;
    default:
        break;
    }
}

static hp_dims *add_entry(hp_model_dict *dict, const char *name, const hp_key *key, hp_type type)
{
    dict->names[dict->entries] = name;
    dict->keys[dict->entries] = key;
    dict->arrays[dict->entries] = (hp_strided){.type = type};
    return &dict->arrays[dict->entries++].dims;
}

bool hp_dict_lay_out(hp_model_dict *dict, int64_t *culprit, hp_error *error)
{
    const hp_model *model = dict->model;
    const hp_dict *form = form_of(model);
    for (int64_t i = 0; form->lone_pictures && dict->groups && i < dict->group_count; i++)
        if (dict->groups[i] > 1)
            return hp_fail(error,
                           "%s does not tile the pictures of an inner list of several, and halfpix "
                           "does not reproduce that; give a flat list",
                           model->class->name);
    hp_dims item, pictures, items;
    if (!find_item(dict, &item, culprit, error))
        return false;
    place_pictures(dict, form->join, &pictures, &items);
    dict->entries = 0;
    dict->item_axis = items.rank;
    hp_dims *dims =
        add_entry(dict, form->pixels ? form->pixels : "pixel_values", NULL, dict->pictures->type);
    *dims = items;
    add_axes(dims, &item, 0);
    for (const hp_key *key = form->keys; key->name; key++) {
        if ((key->when == HP_IF_PADDED && !model->pads_list) ||
            (key->when == HP_IF_GRID_ASKED && !model->grid_asked))
            continue;
        dims = add_entry(dict, key->name, key, key->type);
        if (key->value >= HP_KEY_ONE)
            *dims = key->value >= HP_KEY_CELL ? items : pictures;
        add_own_axes(dims, key->value, dict->pictures->pieces, &item);
    }
    for (int i = 0; i < dict->entries; i++) {
        if (!hp_samples_check(hp_dims_count(&dict->arrays[i].dims), "output", error))
            return false;
        hp_strided_pack(&dict->arrays[i], false);
    }
    return true;
}

bool hp_dict_allocate(hp_model_dict *dict, bool whole, hp_arena *arena, hp_error *error)
{
    int64_t made = 0;
    for (int64_t i = 0; i < dict->count; i++)
        made += hp_dims_count(&dict->pictures[i].dims);
    for (int i = 0; i < dict->entries; i++) {
        hp_strided *array = &dict->arrays[i];
        const hp_key *key = dict->keys[i];
        if (!whole && (!key || key->value > HP_KEY_CELL))
            continue;
        int64_t count = hp_dims_count(&array->dims);
        array->data = (key || made < count ? hp_arena_zeroed : hp_arena_alloc)(
            arena, hp_max(count, 1), hp_type_bytes(array->type), error);
        if (!array->data)
            return false;
        if (key && key->value == HP_KEY_TASK)
            memcpy(array->data, task, count);
        /* These start with a 1 even where there is no picture. */
        if (key && (key->value == HP_KEY_ONE_CROP || key->value == HP_KEY_TILE_MASK))
            for (int64_t at = 0; at < count; at += array->dims.rank ? array->dims.size[2] : 1)
                ((int64_t *)array->data)[at] = 1;
    }
    return true;
}

hp_strided hp_dict_place(const hp_model_dict *dict, int64_t index)
{
    const hp_dict_picture *picture = &dict->pictures[index];
    const hp_strided *pixels = dict->arrays;
    const int64_t *stride = pixels->stride + dict->item_axis;
    hp_strided place = {pixels->data + picture->first_item * stride[-1], pixels->type,
                        picture->dims};
    memcpy(place.stride, stride - picture->has_items, place.dims.rank * sizeof *stride);
    return place;
}
