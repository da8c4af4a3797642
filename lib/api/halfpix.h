/* libhalfpix: loads images and tensors, runs a chain of steps on them, and gives the same samples
 * as the halfpix program, on every machine. The manual is halfpix(3).
 *
 * No function prints, exits or handles signals, and none depends on the locale or on the
 * floating-point mode of the thread that calls it. */
#ifndef HALFPIX_H
#define HALFPIX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The outcome of a call. Later releases may add failures, so compare it with HALFPIX_OK. */
typedef enum {
    HALFPIX_OK = 0,
    HALFPIX_BAD_INPUT = 1,    /* it cannot be read, or the chain does not suit it */
    HALFPIX_BAD_CHAIN = 2,    /* the text has a mistake, or a file that it names cannot be read */
    HALFPIX_BAD_ARGUMENT = 3, /* such as a buffer of the wrong shape or type */
    HALFPIX_UNSUPPORTED = 4,  /* that device or type cannot be used */
    HALFPIX_NO_MEMORY = 5,
    HALFPIX_CANCELLED = 6, /* by halfpix_context_cancel */
    HALFPIX_GPU_FAILED = 7 /* CUDA reported an error, or cannot take the call */
} halfpix_status;

/* The release, such as "2.0.0". */
const char *halfpix_version(void);

/* ---- Tensors ---- */

/* Values of `device.type` and of `dtype.code`. They are DLPack's. */
enum { HALFPIX_CPU = 1, HALFPIX_CUDA = 2, HALFPIX_CUDA_HOST = 3 };
enum { HALFPIX_INT = 0, HALFPIX_UINT = 1, HALFPIX_FLOAT = 2, HALFPIX_BFLOAT = 4, HALFPIX_BOOL = 6 };

/* Describes samples in memory, and owns none. It has the fields and the layout of DLPack's
 * DLTensor, so one can be copied to the other with memcpy. */
typedef struct {
    void *data;
    struct {
        int32_t type, id;
    } device;
    int32_t ndim;
    struct {
        uint8_t code, bits;
        uint16_t lanes; /* always 1 */
    } dtype;
    int64_t *shape;       /* `ndim` sizes, in NumPy's order */
    int64_t *strides;     /* in samples, of either sign; NULL for C order without gaps */
    uint64_t byte_offset; /* from `data` to the sample whose indices are all 0 */
} halfpix_tensor;

/* The bytes that `tensor`'s samples take without gaps, or SIZE_MAX if no memory could hold them. */
size_t halfpix_tensor_bytes(const halfpix_tensor *tensor);

/* Frees a tensor that the library made, samples and all. For one on a GPU, this first waits for all
 * work there. NULL is allowed. */
void halfpix_tensor_free(halfpix_tensor *result);

/* ---- Contexts ---- */

/* Holds worker threads, the plans for the last few sizes of input, and the message and warnings of
 * the last call. One thread may use it at a time, so give each of your threads its own. It goes on
 * working in a child after fork. */
typedef struct halfpix_context halfpix_context;

/* `threads` is the most that a call may use, the caller's included: 1 starts none, and 0 means one
 * for each processor. Returns NULL if there is no memory. */
halfpix_context *halfpix_context_new(int threads);

/* Ends the context's threads, waits for its work on a GPU, and frees it. Chains and results outlive
 * it. NULL is allowed. */
void halfpix_context_free(halfpix_context *context);

/* Lets the context's later calls take HALFPIX_CUDA tensors whose `device.id` is `device`, and puts
 * new and described results there. A call whose result is on the GPU only queues its work on
 * `stream`, a cudaStream_t of that device or NULL, and returns. A `device` of -1 goes back to the
 * CPU, as does a failure. Changing only the stream costs nothing. */
halfpix_status halfpix_context_set_stream(halfpix_context *context, int device, void *stream);

/* Makes a batch that is running on the context start no more inputs and fail, and every later call
 * on it fail too, with HALFPIX_CANCELLED. It does not wait. Any thread, or a signal handler, may
 * call this until the context is freed. */
void halfpix_context_cancel(halfpix_context *context);

/* The next four report on the context's last call that returned a status. Their texts last until
 * the next such call. This one gives the cause of its failure, or "" if it succeeded. */
const char *halfpix_message(const halfpix_context *context);

/* Its warning number `index`, from 0, or NULL if there are no more. */
const char *halfpix_warning(const halfpix_context *context, size_t index);

/* The index of the input at which it failed, or -1 if no input was at fault. */
ptrdiff_t halfpix_failed_input(const halfpix_context *context);

/* Why it left out input number `index`, or NULL if it did not; see halfpix_each_run. */
const char *halfpix_input_message(const halfpix_context *context, size_t index);

/* ---- Chains ---- */

/* Steps with their options. It never changes, so any number of threads may use it at once. */
typedef struct halfpix_chain halfpix_chain;

/* Parses `text`, a command line without its inputs and output, such as
 * "resize --short 256 then crop --size 224x224". Words are quoted as in a shell. Files that the
 * steps name are read now, except that @NAME is left for halfpix_chain_bind. Sets `*chain` to the
 * new chain, or on failure to NULL. */
halfpix_status halfpix_chain_parse(halfpix_context *context, const char *text,
                                   halfpix_chain **chain);

/* The same for `count` separate words, which need no quotes and are copied. */
halfpix_status halfpix_chain_parse_words(halfpix_context *context, const char *const *words,
                                         size_t count, halfpix_chain **chain);

/* No call may be using the chain. NULL is allowed. */
void halfpix_chain_free(halfpix_chain *chain);

/* ---- Running a chain ---- */

/* Set `path`, or `bytes` and `size`, or `tensor`, and zero the rest. No call keeps any of them. */
typedef struct {
    const char *path;  /* a file */
    const void *bytes; /* the contents of a file */
    size_t size;
    const halfpix_tensor *tensor; /* taken as a .npy file of that shape and type would be */
} halfpix_input;

/* What stands for @NAME in a chain, such as the flow of "warp-grid --flow @f". */
typedef struct {
    const char *name; /* without the @ */
    halfpix_input input;
} halfpix_binding;

/* Sets `*bound` to a new chain in which each @NAME has its input, or on failure to NULL. It refers
 * to `chain` and to the samples of those that are tensors, which must all stay as they are until it
 * is freed. A tensor of fp32 in C order is used where it lies, and any other is converted now. */
halfpix_status halfpix_chain_bind(halfpix_context *context, const halfpix_chain *chain,
                                  const halfpix_binding *bindings, size_t count,
                                  halfpix_chain **bound);

/* Sets the width and height of `input` as it is when upright, reading only its header. */
halfpix_status halfpix_size(halfpix_context *context, const halfpix_input *input, int64_t *width,
                            int64_t *height);

/* Sets `*result` to the shape and type that `chain` makes of `input`, reading only its header.
 * `data` is NULL; set that, and the tensor is ready for halfpix_run_into. Its `shape` and `strides`
 * belong to the context, and last until it describes something else. */
halfpix_status halfpix_describe(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, halfpix_tensor *result);

/* Where a chain takes the pixels of an input. */
typedef struct {
    /* By row, then column. It takes (x, y, 1) of the input as it is loaded to (u, v, w), for u/w
     * and v/w of the result, with the pixels' corners at whole numbers. All zeros if no matrix does
     * that. */
    double matrix[3][3];
    int64_t grid[2]; /* the rows and columns of patches that patchify cuts; zeros without it */
} halfpix_geometry;

/* Does what halfpix_describe does, and sets `*geometry` too. */
halfpix_status halfpix_describe_geometry(halfpix_context *context, const halfpix_chain *chain,
                                         const halfpix_input *input, halfpix_tensor *result,
                                         halfpix_geometry *geometry);

/* Runs `chain` on `input` and writes the samples to `result`. That must have the described shape
 * and type, and a place of its own for each sample. From its lowest address to its highest, it
 * must not overlap the input. After a failure, any of its samples may have changed. */
halfpix_status halfpix_run_into(halfpix_context *context, const halfpix_chain *chain,
                                const halfpix_input *input, const halfpix_tensor *result);

/* The same, into new memory in C order. Sets `*result` to a tensor for halfpix_tensor_free, or on
 * failure to NULL. */
halfpix_status halfpix_run(halfpix_context *context, const halfpix_chain *chain,
                           const halfpix_input *input, halfpix_tensor **result);

/* Runs `chain` on `input`, on the CPU, and makes the file that the program would write in `format`,
 * such as "jpeg". Sets `*file` to a tensor of its bytes, with one axis, or on failure to NULL. */
halfpix_status halfpix_encode(halfpix_context *context, const halfpix_chain *chain,
                              const halfpix_input *input, const char *format,
                              halfpix_tensor **file);

/* Describing and running for `count` inputs, at least one, whose results are the items of one
 * N,C,H,W tensor. An input whose result differs from the first's in shape or type is
 * HALFPIX_BAD_INPUT. Inputs run side by side on the context's threads, and the first that fails
 * ends the call. */
halfpix_status halfpix_batch_describe(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      halfpix_tensor *result);
halfpix_status halfpix_batch_run_into(halfpix_context *context, const halfpix_chain *chain,
                                      const halfpix_input *inputs, size_t count,
                                      const halfpix_tensor *result);
halfpix_status halfpix_batch_run(halfpix_context *context, const halfpix_chain *chain,
                                 const halfpix_input *inputs, size_t count,
                                 halfpix_tensor **result);

/* The same three with a chain for each input. If `outcomes` is not NULL, it gets each input's
 * status, and those with HALFPIX_BAD_INPUT are left out in place of failing the call. The others
 * move up, in order. Only halfpix_each_run shortens the first axis to match; describing counts all
 * the inputs, unless it can read none. */
halfpix_status halfpix_each_describe(halfpix_context *context, const halfpix_chain *const *chains,
                                     const halfpix_input *inputs, size_t count,
                                     halfpix_status *outcomes, halfpix_tensor *result);
halfpix_status halfpix_each_run_into(halfpix_context *context, const halfpix_chain *const *chains,
                                     const halfpix_input *inputs, size_t count,
                                     halfpix_status *outcomes, const halfpix_tensor *result);
halfpix_status halfpix_each_run(halfpix_context *context, const halfpix_chain *const *chains,
                                const halfpix_input *inputs, size_t count, halfpix_status *outcomes,
                                halfpix_tensor **result);

/* ---- All that a model takes ---- */

/* What transformers makes of an entry. */
enum { HALFPIX_AS_TENSOR = 0, HALFPIX_AS_LIST = 1, HALFPIX_AS_TEXT = 2 };

/* One entry of the dict that an image processor of transformers returns. */
typedef struct {
    const char *name;      /* NULL after the last entry */
    halfpix_tensor tensor; /* on the CPU, in C order; text is a row of bytes */
    int32_t form;
} halfpix_entry;

/* Makes that dict of `count` inputs, for a chain that starts with "preset --from PATH". Sets
 * `*entries` to an array for halfpix_entries_free, or on failure to NULL. For a list of lists, as
 * for several prompts, `groups` has the lengths of the `group_count` inner lists; else it is NULL.
 */
halfpix_status halfpix_process(halfpix_context *context, const halfpix_chain *chain,
                               const halfpix_input *inputs, size_t count, const size_t *groups,
                               size_t group_count, halfpix_entry **entries);

/* The same from the inputs' headers alone. The entries of pixels and of their masks have only their
 * shapes and types, and no `data`. The others, such as image_grid_thw, are whole. */
halfpix_status halfpix_process_describe(halfpix_context *context, const halfpix_chain *chain,
                                        const halfpix_input *inputs, size_t count,
                                        const size_t *groups, size_t group_count,
                                        halfpix_entry **entries);

/* Frees the array, samples and all. NULL is allowed. */
void halfpix_entries_free(halfpix_entry *entries);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
