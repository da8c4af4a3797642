#include "cmd/inputs/gather.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/files/text_reader.h"
#include "cmd/inputs/kind.h"
#include "cmd/inputs/walk.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"
#include "options/suggest.h"

/* The name is the entry without its empty and "." parts. An entry that could lead out of the output
 * directory keeps only its last part. */
static const char *name_of_entry(const char *entry)
{
    if (entry[0] == '/')
        return hp_path_name(entry);
    entry = cli_plain_name(entry);
    if (!strstr(entry, "..") && !strstr(entry, "//") && !strstr(entry, "/./"))
        return entry;
    char *name = cli_keep_text("%s", entry), *to = name;
    for (const char *part = entry; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0)
            return hp_path_name(entry);
        if (length != 1 || *part != '.') {
            if (to > name)
                *to++ = '/';
            to = mempcpy(to, part, length);
        }
        part += length;
    }
    *to = '\0';
    return name;
}

/* Blanks around a line cannot be seen and are seldom meant, but a file's name may have them. */
static const char *path_of_line(const cli_text_reader *reader)
{
    const char *text = reader->text, *start = text + strspn(text, " \t");
    int length = (int)strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    bool padded = start > text || start[length];
    if (padded && (reader->by_nul || access(text, F_OK) == 0))
        return cli_keep_text("%s", text);
    /* In a list, "-" is a file like any other. */
    return length == 1 && *start == '-' ? "./-" : cli_keep_text("%.*s", length, start);
}

/* For a line that names no file: how it differs from a plain path, or NULL. */
static const char *fault_of_line(const char *line, bool first)
{
    if (*line == '"' || *line == '\'')
        return "there is no such file, and quotes count as part of a path; write the list without "
               "them";
    if (*line == '#')
        return "there is no such file, and a list has no comments; remove the line";
    if (strstr(line, "://"))
        return "there is no such file, and a URL is not fetched; download it, and list its path";
    if (strchr(line, '\\'))
        return "there is no such file, and a backslash separates no directories; write the list "
               "with /";
    if (strpbrk(line, ",;\t"))
        return "there is no such file, and the line looks like a row of a table; give a list of "
               "only the paths, with no header or other column";
    if (first && !*hp_path_extension(line))
        return "there is no such file, and the line looks like a header; give a list of only the "
               "paths";
    return NULL;
}

static bool add_list(cli_inputs *inputs, const char *path, const hp_arg *shared)
{
    int64_t before = inputs->count;
    cli_text_reader reader;
    hp_error error;
    bool ok = cli_text_reader_open(&reader, hp_source_named(path), shared[CLI_NULL].text, &error);
    bool any_exists = false;
    while (ok && (ok = cli_text_reader_next(&reader, &error)) && reader.text) {
        const char *entry = path_of_line(&reader);
        const char *fault = fault_of_line(entry, inputs->count == before);
        cli_input input = cli_input_at(entry);
        input.name = name_of_entry(entry);
        if (fault && access(entry, F_OK) != 0 && errno == ENOENT)
            input.fault = fault;
        any_exists = any_exists || access(entry, F_OK) == 0;
        cli_inputs_add(inputs, input);
    }
    if (!ok)
        cli_say_error(path, &error);
    else if (inputs->count == before)
        cli_inputs_warn(inputs, shared, cli_input_name(path), "the list is empty");
    inputs->incomplete |= !any_exists;
    cli_text_reader_close(&reader);
    return ok;
}

static void add_argument(cli_inputs *inputs, const hp_arg *shared, const char *path, bool lead)
{
    struct stat status;
    bool dash = cli_is_dash(path);
    bool exists = !dash && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        inputs->several = true;
        cli_inputs_walk(inputs, shared, path, lead);
        return;
    }
    inputs->incomplete |= !dash && !exists;
    cli_input input = dash ? (cli_input){path, .standard_input = true} : cli_input_at(path);
    input.name = hp_path_name(path);
    cli_inputs_add(inputs, input);
}

static int by_order(const void *left, const void *right)
{
    int64_t a = ((const cli_input *)left)->order, b = ((const cli_input *)right)->order;
    return (a > b) - (a < b);
}

/* Lets the files that are no pictures go along with their sample, and puts the files of each sample
 * where its first picture is and in that one's shard, as WebDataset requires. */
static void form_samples(cli_inputs *inputs)
{
    cli_table leaders = {0};
    for (int64_t i = inputs->count - 1; i >= 0; i--)
        if (inputs->at[i].holds == CLI_PICTURE && !inputs->at[i].tar)
            cli_table_set(&leaders, cli_sample_of(inputs->at[i].name), i + 1);
    for (int64_t i = 0; i < inputs->count; i++) {
        cli_input *input = &inputs->at[i];
        bool alone = input->tar || input->holds == CLI_NO_REGULAR_FILE;
        int64_t leader = alone ? 0 : cli_table_get(&leaders, cli_sample_of(input->name));
        input->goes_along = leader && input->holds != CLI_PICTURE;
        input->shard_name = leader ? inputs->at[leader - 1].name : NULL;
        input->order = (leader ? leader - 1 : i) * inputs->count + i;
    }
    qsort(inputs->at, inputs->count, sizeof *inputs->at, by_order);
    cli_table_free(&leaders);
}

/* Takes the directories' files that are no inputs off the list. The one warning for them has their
 * extensions, so that the user can see whether photos are among them. */
static void leave_out_others(cli_inputs *inputs, const hp_arg *shared)
{
    enum { MOST_EXTENSIONS = 12 };
    cli_table seen = {0};
    hp_list extensions = {0};
    const char *first = NULL;
    int64_t others = 0;
    for (int64_t i = 0; i < inputs->count; i++) {
        cli_input input = inputs->at[i];
        inputs->at[i - others] = input;
        if (!input.walked || input.holds < CLI_OTHER || input.goes_along)
            continue;
        first = others++ ? first : input.path;
        const char *extension = hp_path_extension(input.path);
        if (*extension && seen.count < MOST_EXTENSIONS &&
            !cli_table_set(&seen, cli_key_of_text(extension), 1))
            hp_list_add(&extensions, "", extension);
    }
    inputs->count -= others;
    cli_table_free(&seen);
    if (others == 1)
        cli_inputs_warn(inputs, shared, first, "1 file is left out, since it is no image or array");
    else if (others)
        cli_inputs_warn(inputs, shared, first,
                        cli_keep_text("%" PRId64
                                      " files are left out, since they are no images or arrays%s%s",
                                      others, *extensions.text ? "; names among them end in " : "",
                                      extensions.text));
}

bool cli_inputs_gather(cli_inputs *inputs, const hp_command *command, bool as_samples)
{
    const hp_arg *shared = command->shared;
    const char *list = shared[CLI_FILES_FROM].text;
    bool lead = command->input_count + (list != NULL) > 1;
    inputs->several = lead || list;
    for (int i = 0; i < command->input_count; i++)
        add_argument(inputs, shared, command->inputs[i], lead);
    bool ok = !list || add_list(inputs, list, shared);
    if (as_samples && inputs->count)
        form_samples(inputs);
    leave_out_others(inputs, shared);
    return ok;
}
