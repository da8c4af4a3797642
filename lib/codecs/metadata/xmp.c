#include "codecs/metadata/xmp.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define TIFF "http://ns.adobe.com/tiff/1.0/"
#define EXIF "http://ns.adobe.com/exif/1.0/"
#define CAMERA "http://ns.google.com/photos/1.0/camera/"
#define CONTAINER "http://ns.google.com/photos/1.0/container/"
#define GAIN_MAP "http://ns.adobe.com/hdr-gain-map/1.0/"
#define DEPTH "http://ns.google.com/photos/dd/1.0/device"
#define SPACES " \t\r\n"

enum { MAX_PREFIX_BYTES = 64, MAX_NAME_BYTES = 128, MAX_NUMBER_BYTES = 24 };

bool hp_xmp_declares_more(const uint8_t *xmp, int64_t bytes)
{
    static const char *const namespaces[] = {CONTAINER, GAIN_MAP, DEPTH};
    for (int i = 0; i < HP_COUNT(namespaces); i++)
        if (memmem(xmp, bytes, namespaces[i], strlen(namespaces[i])))
            return true;
    return false;
}

static bool is_among(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

/* Sets `name` to "PREFIX:property", with the prefix that the packet gives the namespace `uri`. */
static bool qualify(const char *xmp, const char *uri, const char *property, char *name)
{
    for (const char *at = xmp; (at = strstr(at, "xmlns:"));) {
        at += strlen("xmlns:");
        size_t prefix = strcspn(at, SPACES "=:");
        const char *value = at + prefix + strspn(at + prefix, SPACES "=");
        if (prefix < MAX_PREFIX_BYTES && is_among(*value, "\"'") &&
            strncmp(value + 1, uri, strlen(uri)) == 0 && value[1 + strlen(uri)] == *value) {
            snprintf(name, MAX_NAME_BYTES, "%.*s:%s", (int)prefix, at, property);
            return true;
        }
    }
    return false;
}

/* A property is an attribute, name="value", or an element, <name>value</name>. */
typedef struct {
    char *first, *value, *value_end, *end;
} property_place;

/* `at` is where the name starts. */
static bool locate_attribute(char *at, const char *name, property_place *place)
{
    char *equals = at + strlen(name) + strspn(at + strlen(name), SPACES);
    if (*equals != '=')
        return false;
    char *quote = equals + 1 + strspn(equals + 1, SPACES);
    char *closing = is_among(*quote, "\"'") ? strchr(quote + 1, *quote) : NULL;
    if (closing)
        *place = (property_place){at - 1, quote + 1, closing, closing + 1};
    return closing;
}

static bool locate_element(char *at, const char *name, property_place *place)
{
    char *tag_end = strchr(at, '>'), closing_tag[MAX_NAME_BYTES + 2];
    if (!tag_end)
        return false;
    if (tag_end[-1] == '/') {
        *place = (property_place){at - 1, NULL, NULL, tag_end + 1};
        return true;
    }
    snprintf(closing_tag, sizeof closing_tag, "</%s", name);
    char *closing = strstr(tag_end, closing_tag), *last = closing ? strchr(closing, '>') : NULL;
    if (last)
        *place = (property_place){at - 1, tag_end + 1, closing, last + 1};
    return last;
}

/* Gives a property a value or, for NULL, removes it. The text grows by under MAX_NUMBER_BYTES. */
static void set_property(char *xmp, const char *uri, const char *property, const char *value)
{
    char name[MAX_NAME_BYTES];
    if (!qualify(xmp, uri, property, name))
        return;
    char *at = xmp;
    do
        at = strstr(at + 1, name);
    while (at && !(is_among(at[-1], SPACES "<") && is_among(at[strlen(name)], SPACES "=/>")));
    property_place place;
    if (!at || !(at[-1] == '<' ? locate_element : locate_attribute)(at, name, &place))
        return;
    if (!value || !place.value) {
        memmove(place.first, place.end, strlen(place.end) + 1);
        return;
    }
    size_t length = strlen(value);
    memmove(place.value + length, place.value_end, strlen(place.value_end) + 1);
    memcpy(place.value, value, length);
}

bool hp_xmp_update(hp_metadata *metadata, const hp_picture_facts *picture, hp_arena *arena,
                   hp_error *error)
{
    char width[MAX_NUMBER_BYTES], height[MAX_NUMBER_BYTES];
    snprintf(width, sizeof width, "%" PRId64, picture->width);
    snprintf(height, sizeof height, "%" PRId64, picture->height);
    const struct {
        bool applies;
        const char *uri, *property, *value;
    } changes[] = {
        {picture->turned, TIFF, "Orientation", "1"},
        {true, TIFF, "ImageWidth", width},
        {true, TIFF, "ImageLength", height},
        {true, EXIF, "PixelXDimension", width},
        {true, EXIF, "PixelYDimension", height},
        {picture->transposed, TIFF, "XResolution", NULL}, /* the file's header has them swapped */
        {picture->transposed, TIFF, "YResolution", NULL},
        {true, HP_XMP_PREFIX, "Thumbnails", NULL},
        {true, "http://ns.adobe.com/xmp/note/", "HasExtendedXMP", NULL},
        {true, CONTAINER, "Directory", NULL},
        {true, GAIN_MAP, "Version", NULL},
        {true, CAMERA, "MotionPhoto", NULL},
        {true, CAMERA, "MicroVideo", NULL},
        {true, CAMERA, "MicroVideoOffset", NULL},
    };
    int64_t room = metadata->xmp.size + 1 + (int64_t)HP_COUNT(changes) * MAX_NUMBER_BYTES;
    char *xmp = hp_arena_zeroed(arena, room, 1, error);
    if (!xmp)
        return false;
    memcpy(xmp, metadata->xmp.data, metadata->xmp.size);
    for (int i = 0; i < HP_COUNT(changes); i++)
        if (changes[i].applies)
            set_property(xmp, changes[i].uri, changes[i].property, changes[i].value);
    metadata->xmp.data = (const uint8_t *)xmp;
    metadata->xmp.size = (int64_t)strlen(xmp);
    return true;
}
