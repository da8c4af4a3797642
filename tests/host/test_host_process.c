/* The library in a process that forks, takes signals, or has its own floating-point mode. */
#include <dirent.h>
#include <fenv.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arrays.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const halfpix_input files[] = {{PHOTO}, {PROGRESSIVE}, {PALETTE}, {HALVES}, {GRAY}};
static const char for_files[] = "resize --size 64x48 --channels rgb --dtype fp32 --to-srgb";

static int count_entries(const char *folder)
{
    DIR *entries = opendir(folder);
    int count = 0;
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    return count;
}

static bool gives(halfpix_context *context, const halfpix_chain *chain, const halfpix_tensor *want)
{
    halfpix_tensor *got;
    bool ok = halfpix_batch_run(context, chain, files, COUNT(files), &got) == HALFPIX_OK &&
              same(got, want);
    halfpix_tensor_free(got);
    return ok;
}

static bool other_threads_sleep(void)
{
    glob_t paths;
    assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &paths), 0);
    int awake = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        FILE *file = fopen(paths.gl_pathv[i], "r");
        char state = 0;
        awake += file && fscanf(file, "%*s %*s %c", &state) == 1 && state != 'S';
        if (file)
            fclose(file);
    }
    globfree(&paths);
    return awake <= 1;
}

static bool has_succeeded(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

TEST(a_context_whose_threads_have_run_works_after_fork)
{
    halfpix_context *context = halfpix_context_new(3), *unused = halfpix_context_new(3);
    halfpix_chain *chain = parse(context, for_files);
    halfpix_tensor *want;
    expect(context, halfpix_batch_run(context, chain, files, COUNT(files), &want), HALFPIX_OK, "");
    assert_true(gives(unused, chain, want));
    uint64_t before, after;
    expect(context, use_every_call(context, &before), HALFPIX_OK, "");
    /* ASan's allocator does not survive a fork while another thread is starting up in it. */
    while (!other_threads_sleep())
        usleep(1000);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            int threads = count_entries("/proc/self/task");
            bool ok = gives(context, chain, want) && count_entries("/proc/self/task") > threads;
            ok = ok && use_every_call(context, &after) == HALFPIX_OK && after == before;
            halfpix_context_free(context);
            halfpix_context_free(unused);
            _exit(!ok);
        }
        assert_true(has_succeeded(child));
        assert_true(gives(context, chain, want));
    }
    halfpix_tensor_free(want);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
    halfpix_context_free(unused);
}

TEST(no_signal_goes_to_a_contexts_threads_and_no_file_stays_open)
{
    int descriptors = count_entries("/proc/self/fd");
    halfpix_context *context = halfpix_context_new(3);
    halfpix_chain *chain = parse(context, "warp-grid --grid " GRID);
    halfpix_input inputs[] = {{PHOTO}, {PHOTO}, {"testdata"}, {"README.md"}, {GRAY}};
    halfpix_tensor *none;
    expect(context, halfpix_batch_run(context, chain, inputs, COUNT(inputs), &none),
           HALFPIX_BAD_INPUT, "directory");
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);

    /* It would kill the process on any thread that had not blocked it. */
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    assert_false(sigismember(&before, SIGUSR1));
    kill(getpid(), SIGUSR1);
    assert_int_equal(sigwaitinfo(&signals, NULL), SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    halfpix_chain_free(chain);
    halfpix_context_free(context);
}

#ifdef __x86_64__
enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
#define GET_CONTROL() _mm_getcsr()
#define SET_CONTROL(bits) _mm_setcsr(bits)
#else
enum { FLUSH_RESULTS = 1 << 24, FLUSH_OPERANDS = 1 << 19 /* of fp16 */ };
#define GET_CONTROL() __builtin_aarch64_get_fpcr()
#define SET_CONTROL(bits) __builtin_aarch64_set_fpcr(bits)
#endif

TEST(the_floating_point_mode_changes_nothing_and_is_given_back)
{
    static const struct {
        unsigned flush;
        int rounding, traps;
    } modes[] = {{FLUSH_RESULTS, FE_TONEAREST},
                 {FLUSH_OPERANDS, FE_TONEAREST},
                 {0, FE_UPWARD},
                 {0, FE_TOWARDZERO},
                 {FLUSH_RESULTS | FLUSH_OPERANDS, FE_DOWNWARD, FE_ALL_EXCEPT}};
    static const char *const texts[] = {
        "resize --scale 0.7 --mode lanczos then combine --op multiply --with 0.3",
        "warp-grid --rotate 33.3 --value 1e-42", "combine --op divide --with 0 then convert-fp16"};
    static uint32_t subnormals[3 * 200 * 200];
    test_random random = {1};
    for (size_t i = 0; i < COUNT(subnormals); i++)
        subnormals[i] = random_int(&random, 0, 1 << 23);
    halfpix_input input = {.tensor = &TENSOR(subnormals, HALFPIX_FLOAT, 32, 3, 200, 200)};
    for (size_t i = 0; i < COUNT(texts); i++) {
        halfpix_context *context = halfpix_context_new(1);
        halfpix_tensor *want = run_text(context, texts[i], input);
        halfpix_context_free(context);
        for (size_t m = 0; m < COUNT(modes); m++) {
            feclearexcept(FE_ALL_EXCEPT);
            fesetround(modes[m].rounding);
            feenableexcept(modes[m].traps);
            SET_CONTROL(GET_CONTROL() | modes[m].flush);
            unsigned control = GET_CONTROL();
            int traps = fegetexcept();
            context = halfpix_context_new(3); /* so its threads start in this mode */
            halfpix_tensor *got = run_text(context, texts[i], input);
            halfpix_context_free(context);
            bool kept = GET_CONTROL() == control && fegetround() == modes[m].rounding &&
                        fegetexcept() == traps && !fetestexcept(FE_ALL_EXCEPT);
            fesetenv(FE_DFL_ENV);
            assert_true(kept);
            assert_true(same(got, want));
            halfpix_tensor_free(got);
        }
        halfpix_tensor_free(want);
    }
}

static void *use_every_reader(void *succeeded)
{
    static int64_t labels[40][40];
    halfpix_tensor opaque = TENSOR(labels, HALFPIX_INT, 64, 1, 40, 40), *result = NULL;
    halfpix_input inputs[] = {{PHOTO}, {PROGRESSIVE}, {PALETTE}, {HALVES}, {.tensor = &opaque}};
    static const char *const texts[] = {
        for_files, "warp-grid --grid " GRID " --mode bicubic --channels rgb --dtype fp32",
        "preset imagenet --dtype fp32"};
    halfpix_context *context = halfpix_context_new(1);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT(texts); i++) {
        halfpix_chain *chain;
        ok = halfpix_chain_parse(context, texts[i], &chain) == HALFPIX_OK &&
             halfpix_batch_run(context, chain, inputs, COUNT(inputs), &result) == HALFPIX_OK;
        halfpix_tensor_free(ok ? result : NULL);
        halfpix_chain_free(chain);
    }
    halfpix_context_free(context);
    *(bool *)succeeded = ok;
    return NULL;
}

TEST(a_call_needs_no_more_stack_than_the_manual_says)
{
    enum { ROOM = 4 << 20, PROMISED = 512 << 10, PAINT = 0xa5 };
    uint8_t *stack = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(stack != MAP_FAILED);
    for (int i = 0; i < ROOM; i++)
        stack[i] = PAINT;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, ROOM);
    pthread_t thread;
    bool ok = false;
    assert_int_equal(pthread_create(&thread, &attributes, use_every_reader, &ok), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    int used = ROOM;
    while (stack[ROOM - used] == PAINT)
        used--;
    munmap(stack, ROOM);
    printf("# %d KiB of stack were used\n", used >> 10);
    assert_true(ok);
    assert_in_range(used, 1, PROMISED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_whose_threads_have_run_works_after_fork),
        cmocka_unit_test(no_signal_goes_to_a_contexts_threads_and_no_file_stays_open),
        cmocka_unit_test(the_floating_point_mode_changes_nothing_and_is_given_back),
        cmocka_unit_test(a_call_needs_no_more_stack_than_the_manual_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
