#include "cmd/inputs/gather.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/args/options.h"
#include "cmd/files/text_reader.h"
#include "cmd/inputs/kind.h"
#include "cmd/inputs/walk.h"
#include "cmd/memory.h"
#include "cmd/term/messages.h"
#include "core/path.h"

/* The name is the entry without its empty and "." parts. An entry that could lead out of the output
 * directory keeps only its last part. */
static const char *name_of_entry(const char *entry)
{
    if (entry[0] == '/')
        return hp_path_name(entry);
    while (strncmp(entry, "./", 2) == 0)
        entry += 1 + strspn(entry + 1, "/");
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

static void add_argument(cli_walk *walk, const char *path, bool lead)
{
    cli_inputs *inputs = walk->inputs;
    struct stat status;
    bool dash = hp_source_named(path).standard_input;
    bool exists = !dash && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        inputs->several = true;
        cli_walk_directory(walk, path, lead);
        return;
    }
    inputs->incomplete |= !dash && !exists;
    cli_input input = dash ? (cli_input){path, .standard_input = true} : cli_input_at(path);
    input.name = hp_path_name(path);
    cli_inputs_add(inputs, input);
}

/* An input, and the index of its sample's first picture, or else its own. */
typedef struct {
    int64_t leader, index;
} place;

static int by_place(const void *left, const void *right)
{
    const place *a = left, *b = right;
    int64_t order = a->leader != b->leader ? a->leader - b->leader : a->index - b->index;
    return (order > 0) - (order < 0);
}

/* Lets the files that are no pictures go along with their sample, and makes the files of each
 * sample neighbours in one shard, as WebDataset requires. */
static void form_samples(cli_walk *walk)
{
    cli_inputs *inputs = walk->inputs, all = *inputs;
    cli_table leaders = {0};
    for (int64_t i = all.count - 1; i >= 0; i--)
        if (all.at[i].holds == CLI_PICTURE && !all.at[i].tar)
            cli_table_set(&leaders, cli_key_of(all.at[i].name, cli_sample_length(all.at[i].name)),
                          i + 1);
    place *places = cli_reallocate(NULL, all.count, sizeof *places);
    for (int64_t i = 0; i < all.count; i++) {
        cli_input *input = &all.at[i];
        cli_key sample = cli_key_of(input->name, cli_sample_length(input->name));
        int64_t leader = input->tar ? 0 : cli_table_get(&leaders, sample);
        input->goes_along = leader && input->holds != CLI_PICTURE;
        input->shard_name = leader ? all.at[leader - 1].name : NULL;
        places[i] = (place){leader ? leader - 1 : i, i};
    }
    qsort(places, all.count, sizeof *places, by_place);
    inputs->at = NULL;
    inputs->count = inputs->room = 0;
    for (int64_t i = 0; i < all.count; i++) {
        const cli_input *input = &all.at[places[i].index];
        if (input->walked && input->holds == CLI_OTHER && !input->goes_along)
            cli_walk_leave_out(walk, input->path);
        else
            cli_inputs_add(inputs, *input);
    }
    cli_table_free(&leaders);
    free(places);
    free(all.at);
}

bool cli_inputs_gather(cli_inputs *inputs, const hp_command *command, bool as_samples)
{
    const hp_arg *shared = command->shared;
    const char *list = shared[CLI_FILES_FROM].text;
    bool lead = command->input_count + (list != NULL) > 1;
    inputs->several = lead || list;
    cli_walk walk = cli_walk_start(inputs, shared);
    walk.takes_others = as_samples;
    for (int i = 0; i < command->input_count; i++)
        add_argument(&walk, command->inputs[i], lead);
    bool ok = !list || add_list(inputs, list, shared);
    if (as_samples)
        form_samples(&walk);
    cli_walk_finish(&walk);
    return ok;
}
