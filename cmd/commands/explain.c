/* halfpix explain */
#include <string.h>
#include <sys/stat.h>

#include "cmd/args/options.h"
#include "cmd/memory.h"
#include "cmd/term/json.h"
#include "cmd/term/messages.h"
#include "cmd/term/shell.h"
#include "cmd/term/streams.h"
#include "explain/explain.h"

enum { FOUND, ONLY_NEAREST, TROUBLE }; /* exit statuses, as cmp's */

enum { JSON };
static const hp_option options[] = {
    [JSON] = {"json", NULL, "print a line of JSON"},
    {0},
};

static void print_json(const hp_explanation *explanation)
{
    const hp_account *account = &explanation->account;
    json_t *words = json_array(), *calls = json_array();
    for (const char *word = account->command.text; *word;) {
        size_t length = strcspn(word, " ");
        json_array_append_new(words, json_stringn(word, length));
        word += length + (word[length] == ' ');
    }
    for (int i = 0; i < account->call_count; i++)
        json_array_append_new(calls, cli_json_text(account->calls[i].text));
    cli_json_print(json_pack("{so so so}", "command", words, "calls", calls, "max_difference",
                             cli_json_real(explanation->max_difference)));
}

static void print_text(const hp_explanation *explanation, const char *image)
{
    static const char *const headings[] = {
        [HP_EXPLAINED] = "This makes the tensor:",
        [HP_NEAREST] = "Nothing fits within rounding. The nearest is:",
        [HP_UNRELATED] = ("Nothing fits or comes close. The tensor may be of another image, or be\n"
                          "flipped, turned or cropped off centre. The least bad is:"),
    };
    const hp_account *account = &explanation->account;
    cli_printf("%s\n", headings[explanation->verdict]);
    bool needs_dot = *image == '-' || strcmp(image, "then") == 0; /* or it is not read as a file */
    cli_print_line(cli_keep_text("  halfpix %s %s%s -o explained.npy", account->command.text,
                                 needs_dot ? "./" : "", cli_shell_word(image)));
    cli_printf("It stands for:\n");
    for (int i = 0; i < account->call_count; i++)
        cli_printf("  %s\n", account->calls[i].text);
    cli_printf("Largest difference: %.3g", explanation->max_difference);
    if (explanation->verdict == HP_NEAREST)
        cli_printf(", or %.3g of the image's 255 levels",
                   explanation->max_difference / account->level);
    else if (explanation->verdict == HP_EXPLAINED && explanation->max_difference > 0)
        cli_printf(", which is within rounding");
    cli_printf("\n");
}

static int run(hp_command *command)
{
    if (command->input_count != 2)
        cli_usage_error("explain takes two files, an image and a tensor, not %d",
                        command->input_count);
    const char *image = command->inputs[0];
    struct stat status;
    if (strcmp(image, "-") == 0 || (stat(image, &status) == 0 && !S_ISREG(status.st_mode)))
        cli_usage_error("%s: explain reads the image more than once; name a regular file",
                        cli_input_name(image));

    hp_recipe recipe = cli_recipe_of(command);
    hp_explanation explanation;
    hp_error error;
    if (!hp_explain(&explanation, &recipe.engine, image, command->inputs[1], &error)) {
        const char *file = error.file;
        error.file = NULL; /* so that "-" is called standard input */
        cli_say_error(file, &error);
        return TROUBLE;
    }
    cli_say_warnings(image, &explanation.warnings);
    if (command->clauses[0].args[JSON].text)
        print_json(&explanation);
    else
        print_text(&explanation, image);
    /* If main() found a failed write, it would exit with 1, which here is ONLY_NEAREST. */
    if (!cli_flush_output())
        return TROUBLE;
    return explanation.verdict == HP_EXPLAINED ? FOUND : ONLY_NEAREST;
}

const hp_verb cli_explain = {
    .name = "explain",
    .summary = "find the steps that made a tensor from an image",
    .usage = "IMAGE TENSOR [--json]",
    .example = "halfpix explain photo.jpg input.npy",
    .options = options,
    .run = run,
};
