#include "measure/comparison.h"

#include <math.h>
#include <string.h>

#include "codecs/array/array_read.h"
#include "pipeline/pages.h"

/* Types that fp32 does not hold stay as they are stored, unless an option computes with them. */
static hp_recipe recipe_for_comparing(const hp_recipe *given)
{
    hp_recipe recipe = *given;
    recipe.format = &hp_npy_codec;
    recipe.read.every_picture = true;
    if (recipe.channels != HP_CHANNELS_GRAY && !recipe.read.to_srgb && !recipe.background.count)
        recipe.read.kept_types |=
            HP_BIT(HP_U32) | HP_BIT(HP_I32) | HP_BIT(HP_U64) | HP_BIT(HP_I64) | HP_BIT(HP_F64);
    return recipe;
}

/* Two arrays must agree in rank too. An image has none of its own: a gray one matches (H, W). */
static bool have_same_shape(hp_job *const jobs[2], bool images)
{
    hp_dims dims[2];
    for (int i = 0; i < 2; i++)
        dims[i] =
            images ? hp_dims_from_shape(jobs[i]->chain.tensor.shape, 5, false) : jobs[i]->dims;
    return hp_dims_equal(&dims[0], &dims[1]);
}

static int64_t pictures_of(const hp_comparison *self, int file)
{
    return hp_max(self->jobs[file].reader.pictures, 1);
}

/* The jobs have been opened with `recipes`. */
static bool compare_pictures(hp_comparison *self, hp_job *const jobs[2], hp_recipe recipes[2])
{
    bool images = jobs[0]->reader.format->image || jobs[1]->reader.format->image;
    for (int i = 0; i < 2; i++) {
        hp_job *job = jobs[self->culprit = i];
        if (hp_type_is_opaque(job->reader.tensor.type))
            recipes[i].keep_type = recipes[i].unscaled = true;
        if (((images || self->differences.wants_map) &&
             !hp_reader_unflatten(&job->reader, &job->error)) ||
            !hp_job_plan_as_stored(job, &recipes[i]))
            return false;
        self->dims[i] = job->dims;
    }
    if (!have_same_shape(jobs, images))
        self->result = HP_OTHER_SHAPES;
    return self->result != HP_MEASURED ||
           hp_differences_add(&self->differences, jobs,
                              pictures_of(self, 0) > 1 ? self->picture : -1, &self->culprit);
}

static bool compare_further(hp_comparison *self, const hp_recipe *recipe)
{
    hp_pages pages[2] = {{.first = &self->jobs[0]}, {.first = &self->jobs[1]}};
    bool ok = true;
    while (ok && self->result == HP_MEASURED && self->picture + 1 < pictures_of(self, 0)) {
        hp_recipe recipes[2] = {*recipe, *recipe};
        self->picture++;
        for (int i = 0; ok && i < 2; i++)
            ok = hp_pages_next(&pages[self->culprit = i], &recipes[i]);
        ok = ok && compare_pictures(self, (hp_job *[]){&pages[0].job, &pages[1].job}, recipes);
        for (int i = 0; i < 2; i++)
            hp_pages_end_picture(&pages[i], ok || i != self->culprit);
    }
    for (int i = 0; i < 2; i++)
        hp_pages_close(&pages[i]);
    return ok;
}

/* False also where that cannot be told, as of a pipe that has not been held. */
static bool have_same_bytes(hp_input *a, hp_input *b)
{
    enum { PIECE_BYTES = 16 << 10 };
    uint8_t ours[PIECE_BYTES], theirs[PIECE_BYTES];
    hp_error unused;
    for (int64_t at = 0; a->regular && b->regular && a->size == b->size; at += PIECE_BYTES) {
        int64_t got = hp_input_read(a, at, ours, PIECE_BYTES, &unused);
        if (got < 0 || hp_input_read(b, at, theirs, PIECE_BYTES, &unused) != got ||
            memcmp(ours, theirs, got) != 0)
            return false;
        if (got < PIECE_BYTES)
            return true;
    }
    return false;
}

/* Whether `file` certainly has more pictures than the other. */
static bool has_more(const hp_comparison *self, int file)
{
    return !self->jobs[!file].reader.unread_pictures &&
           pictures_of(self, file) + self->jobs[file].reader.unread_pictures >
               pictures_of(self, !file);
}

/* For files that are equal as far as they have been read. */
static bool check_nothing_is_unread(hp_comparison *self)
{
    hp_reader *readers[2] = {&self->jobs[0].reader, &self->jobs[1].reader};
    self->culprit = !readers[0]->unread_pictures;
    return !readers[self->culprit]->unread_pictures ||
           have_same_bytes(&readers[0]->input, &readers[1]->input) ||
           hp_fail(&self->jobs[self->culprit].error,
                   "the first pictures are equal, but its further ones cannot be read; give each "
                   "a file of its own, and compare those");
}

bool hp_comparison_run(hp_comparison *comparison, const hp_recipe *recipe,
                       const hp_source sources[2])
{
    const hp_recipe comparing = recipe_for_comparing(recipe);
    hp_job *const jobs[2] = {&comparison->jobs[0], &comparison->jobs[1]};
    for (int i = 0; i < 2; i++) {
        comparison->culprit = comparison->opened++;
        comparison->recipes[i] = comparing;
        if (!hp_job_open(jobs[i], &comparison->recipes[i], sources[i]))
            return false;
    }
    if (has_more(comparison, 0) || has_more(comparison, 1)) {
        comparison->result = HP_OTHER_COUNTS;
        return true;
    }
    if (!compare_pictures(comparison, jobs, comparison->recipes) ||
        (pictures_of(comparison, 0) == pictures_of(comparison, 1) &&
         !compare_further(comparison, &comparing)))
        return false;
    const hp_differences *all = &comparison->differences;
    double peak = recipe->unscaled ? hp_type_max(all->wide_levels ? HP_U16 : HP_U8) : 1;
    comparison->psnr =
        20 * log10(peak) - 10 * log10(all->squares / (double)hp_max(all->samples, 1));
    return !hp_comparison_is_equal(comparison) || check_nothing_is_unread(comparison);
}

void hp_comparison_close(hp_comparison *comparison)
{
    for (int i = 0; i < comparison->opened; i++)
        hp_job_close(&comparison->jobs[i]);
    hp_heat_map_free(&comparison->differences.map);
}
