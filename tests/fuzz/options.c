/* Parses the input as a command line of words between spaces, and plans its steps for a small
 * image. Nothing is run, so no word is ever opened as a file. */
#include <setjmp.h>
#include <string.h>

#include "cmd/args/common.h"
#include "cmd/args/parse.h"
#include "tests/fuzz/harness.h"

enum { MAX_BYTES = 512 };

static jmp_buf escape;
static bool parsing;
static hp_arena *lasting; /* that of cli_alloc, which a real run never frees */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
_Noreturn void __real_exit(int status), __wrap_exit(int status);
void *__real_hp_arena_zeroed(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error);
void *__wrap_hp_arena_zeroed(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error);

void __wrap_exit(int status)
{
    if (parsing)
        longjmp(escape, 1);
    __real_exit(status);
}

void *__wrap_hp_arena_zeroed(hp_arena *arena, int64_t count, int64_t item_bytes, hp_error *error)
{
    if (!lasting)
        lasting = arena;
    return __real_hp_arena_zeroed(arena, count, item_bytes, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void plan_command(int count, char **words, hp_arena *arena)
{
    cli_command command;
    cli_parse(count, words, &command);
    hp_recipe recipe = cli_common_recipe(command.common);
    hp_warnings warnings = {0};
    hp_error error;
    hp_chain chain = {.tensor = {{1, 3, 1, 7, 9}, HP_U8, false},
                      .dtype = recipe.dtype,
                      .rank = 3,
                      .unscaled = recipe.unscaled,
                      .max_pixels = 1 << 14,
                      .warnings = &warnings,
                      .arena = arena};
    for (int i = 0; i < command.clause_count && command.clauses[i].verb->build; i++) {
        cli_step built = command.clauses[i].verb->build(command.clauses[i].args, &recipe);
        if (built.side_input || !built.step.plan(&chain, built.step.options, &error))
            return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static hp_arena plans;
    char text[MAX_BYTES + 1] = {0}, *words[MAX_BYTES + 2] = {0}, *rest = text;
    if (bytes > MAX_BYTES)
        return -1;
    memcpy(text, data, bytes);
    int count = 0;
    while (rest)
        words[count++] = strsep(&rest, " ");
    parsing = true;
    if (!setjmp(escape))
        plan_command(count, words, &plans);
    parsing = false;
    hp_arena_free(&plans);
    if (lasting)
        hp_arena_free(lasting);
    return 0;
}
