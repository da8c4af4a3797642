#include "api/destination.h"

#include "api/tensors.h"

static bool allocate(hp_destination *self, hp_type type, const hp_dims *dims)
{
    hp_error error;
    self->made = hp_tensor_new(type, dims, self->on_gpu ? self->context->gpu : NULL, &error);
    if (!self->made)
        return hp_call_fail(self->context, HALFPIX_GPU_FAILED, HP_NO_SUBJECT, &error);
    self->array = (hp_strided){self->made->data, type, *dims};
    hp_strided_pack(&self->array, false);
    return true;
}

static void copy_on_host(const hp_strided *from, const hp_strided *to)
{
    uint64_t piece[1024];
    int64_t count = hp_dims_count(&from->dims);
    for (int64_t first = 0; first < count; first += HP_COUNT(piece)) {
        int64_t samples = hp_min(count - first, HP_COUNT(piece));
        hp_strided_read(from, first, piece, samples);
        hp_strided_write(to, first, piece, samples);
    }
}

bool hp_destination_take(hp_destination *self, halfpix_context *context,
                         const halfpix_tensor *result, bool filled)
{
    enum { FEW_BYTES = 16 << 10 }; /* copying these is quicker than looking up their mapping */
    *self = (hp_destination){context, .on_gpu = hp_tensor_is_on_gpu(result)};
    hp_error error;
    halfpix_status status = hp_tensor_import_result(result, context->gpu, &self->given, &error);
    if (status != HALFPIX_OK)
        return hp_call_fail(context, status, HP_NO_SUBJECT, &error);
    self->array = self->given;
    int64_t bytes = hp_dims_count(&self->given.dims) * hp_type_bytes(self->given.type);
    if (self->on_gpu || bytes == 0)
        return true;
    if (filled && bytes <= FEW_BYTES)
        return allocate(self, self->given.type, &self->given.dims);
    self->mapping = hp_mapping_at(self->given.data);
    return true;
}

bool hp_destination_make(hp_destination *self, halfpix_context *context, hp_type type,
                         const hp_dims *dims)
{
    *self = (hp_destination){context, .on_gpu = context->gpu};
    return allocate(self, type, dims);
}

bool hp_destination_protect(hp_destination *self, const hp_recipe *recipe,
                            const halfpix_input *input)
{
    if (self->made || !hp_mapping_is_read(&self->mapping, recipe, input))
        return true;
    if (!allocate(self, self->given.type, &self->given.dims))
        return false;
    copy_on_host(&self->given, &self->array); /* for the items that a batch does not fill */
    return true;
}

hp_strided hp_destination_item(const hp_destination *self, int64_t index)
{
    const hp_strided *all = &self->array;
    hp_strided item = {
        all->data ? all->data + index * all->stride[0] : NULL, all->type, {all->dims.rank - 1}};
    for (int i = 1; i < all->dims.rank; i++) {
        item.dims.size[i - 1] = all->dims.size[i];
        item.stride[i - 1] = all->stride[i];
    }
    return item;
}

bool hp_destination_move(const hp_destination *self, int64_t from, int64_t to)
{
    hp_strided source = hp_destination_item(self, from), target = hp_destination_item(self, to);
    if (!self->on_gpu) {
        copy_on_host(&source, &target);
        return true;
    }
    halfpix_context *context = self->context;
    hp_tensor flat = {hp_shape_flat(hp_dims_count(&source.dims)), source.type};
    hp_gpu_work work = {{.array = &source, flat}, {.array = &target, flat}};
    work.stream = context->stream;
    hp_error error;
    return context->gpu->run(context->gpu, &work, &error) ||
           hp_call_fail(context, HALFPIX_GPU_FAILED, HP_NO_SUBJECT, &error);
}

halfpix_tensor *hp_destination_end(hp_destination *self)
{
    bool ok = self->context->status == HALFPIX_OK;
    if (ok && !self->given.data)
        return self->made;
    if (ok && self->made)
        copy_on_host(&self->array, &self->given);
    halfpix_tensor_free(self->made);
    return NULL;
}
