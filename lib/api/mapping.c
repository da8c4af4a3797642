#include "api/mapping.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/tensors.h"

/* This takes microseconds, where the list of mappings can take a millisecond. */
static bool is_private_memory(const void *address)
{
    enum { FILE_OR_SHARED = 61, PRESENT = 63 }; /* bits of a page's entry */
    (void)*(const volatile uint8_t *)address;   /* only a page that is present has an entry */
    uint64_t entry = 0;
    int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    off_t offset = (off_t)((uintptr_t)address / sysconf(_SC_PAGESIZE) * sizeof entry);
    bool known = pread(fd, &entry, sizeof entry, offset) == sizeof entry;
    close(fd);
    return known && entry >> PRESENT && !(entry >> FILE_OR_SHARED & 1);
}

/* A line is "START-END MODE OFFSET DEVICE INODE NAME". */
static hp_mapping parse_line(char *line)
{
    hp_mapping mapping = {strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    for (int field = 0; line && field < 3; field++)
        line = strchr(line + 1, ' ');
    mapping.inode = line ? strtoull(line, NULL, 10) : 0;
    return mapping;
}

hp_mapping hp_mapping_at(const void *address)
{
    FILE *list = address && !is_private_memory(address) ? fopen("/proc/self/maps", "re") : NULL;
    if (!list)
        return (hp_mapping){0};
    hp_mapping found = {0};
    char text[256];
    for (bool starts_line = true; found.end <= (uintptr_t)address && fgets(text, sizeof text, list);
         starts_line = strchr(text, '\n'))
        if (starts_line)
            found = parse_line(text);
    fclose(list);
    return found.start <= (uintptr_t)address && (uintptr_t)address < found.end ? found
                                                                               : (hp_mapping){0};
}

static bool is_mapped_again(const hp_mapping *mapping, const void *address)
{
    bool inside = mapping->start <= (uintptr_t)address && (uintptr_t)address < mapping->end;
    return !inside && hp_mapping_at(address).inode == mapping->inode;
}

bool hp_mapping_is_read(const hp_mapping *mapping, const hp_recipe *recipe,
                        const halfpix_input *input)
{
    if (!mapping->inode)
        return false;
    for (int i = 0; i < recipe->step_count; i++) {
        const hp_array *side = recipe->steps[i].side_input;
        if (side && side->serial != HP_ON_DEVICE && hp_dims_count(&side->dims) > 0 &&
            is_mapped_again(mapping, side->data))
            return true;
    }
    struct stat file;
    if (input->path)
        return stat(input->path, &file) == 0 && file.st_ino == mapping->inode;
    if (!input->tensor)
        return input->size && is_mapped_again(mapping, input->bytes);
    hp_strided array;
    hp_error error;
    return hp_tensor_import(input->tensor, "", NULL, &array, &error) == HALFPIX_OK &&
           hp_dims_count(&array.dims) > 0 && is_mapped_again(mapping, array.data);
}
