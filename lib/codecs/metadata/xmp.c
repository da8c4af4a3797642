#include "codecs/metadata/xmp.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/metadata/xml.h"

#define TIFF "http://ns.adobe.com/tiff/1.0/"
#define EXIF "http://ns.adobe.com/exif/1.0/"
#define GOOGLE "http://ns.google.com/photos/"
#define GAIN_MAP "http://ns.adobe.com/hdr-gain-map/1.0/"

static bool mentions(const uint8_t *xmp, int64_t bytes, const char *uri)
{
    return memmem(xmp, bytes, uri, strlen(uri)) != NULL;
}

bool hp_xmp_declares_more(const uint8_t *xmp, int64_t bytes)
{
    return mentions(xmp, bytes, GOOGLE "1.0/container/") || mentions(xmp, bytes, GAIN_MAP) ||
           mentions(xmp, bytes, GOOGLE "dd/1.0/device");
}

bool hp_xmp_embeds_more(const uint8_t *xmp, int64_t bytes)
{
    return mentions(xmp, bytes, GOOGLE "1.0/image/") ||
           mentions(xmp, bytes, GOOGLE "1.0/depthmap/") ||
           mentions(xmp, bytes, GOOGLE "1.0/audio/");
}

typedef struct {
    bool applies;
    const char *uri;        /* of a namespace */
    const char *properties; /* with spaces between; NULL for all, and all namespaces under `uri` */
    const char *value;      /* NULL removes them */
} change;

enum { MOST_BINDINGS = 64, MOST_DIGITS = 10 };

/* The prefixes that the packet gives to the namespaces of the changes. */
typedef struct {
    struct {
        hp_span prefix;
        const change *change;
    } of[MOST_BINDINGS];
    int count;
} bindings;

static bool declares_prefix(const hp_xml *xml)
{
    return xml->kind == HP_XML_ATTRIBUTE && hp_span_is(xml->prefix, "xmlns");
}

static const change *change_of(const bindings *bound, hp_span prefix, hp_span name)
{
    for (int i = 0; i < bound->count; i++) {
        const change *candidate = bound->of[i].change;
        if (prefix.length == bound->of[i].prefix.length &&
            memcmp(prefix.text, bound->of[i].prefix.text, prefix.length) == 0 &&
            (!candidate->properties || hp_span_is_among(name, candidate->properties)))
            return candidate;
    }
    return NULL;
}

static void bind_prefixes(bindings *bound, const char *packet, const change *changes, int count)
{
    for (hp_xml xml = {.rest = packet}; hp_xml_next(&xml);) {
        for (const change *at = changes; declares_prefix(&xml) && at < changes + count; at++) {
            if (!at->applies || !(at->properties ? hp_span_is : hp_span_starts)(xml.value, at->uri))
                continue;
            const char *some = at->properties ? at->properties : "";
            if (bound->count < MOST_BINDINGS && /* a prefix may be declared many times */
                !change_of(bound, xml.name, (hp_span){some, (int)strcspn(some, " ")})) {
                bound->of[bound->count].prefix = xml.name;
                bound->of[bound->count++].change = at;
            }
        }
    }
}

static char *copy(char *to, hp_span span)
{
    return (char *)memcpy(to, span.text, span.length) + span.length;
}

static char *copy_attribute(char *to, const hp_xml *xml, const bindings *bound)
{
    const change *found = declares_prefix(xml) ? change_of(bound, xml->name, (hp_span){"", 0})
                                               : change_of(bound, xml->prefix, xml->name);
    if (!found)
        return hp_may_hold_picture(xml->value.text, xml->value.length) ? to : copy(to, xml->whole);
    if (!found->value)
        return to;
    to = copy(to, (hp_span){xml->whole.text, (int)(xml->value.text - xml->whole.text)});
    return copy(stpcpy(to, found->value), (hp_span){xml->rest - 1, 1});
}

/* A property is an attribute, name="value", or an element, <name>value</name>. Returns the end. */
static char *copy_changed(char *to, const char *packet, const bindings *bound)
{
    char *element = NULL;     /* where the open one starts in the copy, if it has no child yet */
    const char *value = NULL; /* what its text is to become */
    for (hp_xml xml = {.rest = packet}; hp_xml_next(&xml);) {
        bool opens = xml.kind == HP_XML_OPEN, is_text = xml.kind == HP_XML_TEXT;
        const change *found = opens ? change_of(bound, xml.prefix, xml.name) : NULL;
        if (opens || xml.kind == HP_XML_CLOSE) {
            element = opens ? to : NULL;
            value = found ? found->value : NULL;
        }
        if (xml.kind == HP_XML_ATTRIBUTE) {
            to = copy_attribute(to, &xml, bound);
        } else if (is_text && value) {
            to = stpcpy(to, value);
            value = "";
        } else if (opens && found ? value != NULL
                                  : !hp_may_hold_picture(xml.whole.text, xml.whole.length)) {
            to = copy(to, xml.whole);
        } else if (element) {
            hp_xml_skip_element(&xml);
            to = element;
            element = NULL;
        }
    }
    return to;
}

bool hp_xmp_update(hp_bytes *xmp, const hp_picture_facts *picture, hp_arena *arena, hp_error *error)
{
    char width[MOST_DIGITS + 1], height[MOST_DIGITS + 1];
    snprintf(width, sizeof width, "%" PRIu32, (uint32_t)picture->width);
    snprintf(height, sizeof height, "%" PRIu32, (uint32_t)picture->height);
    bool oblong = picture->resolution.x != picture->resolution.y;
    const change changes[] = {
        {picture->turned, TIFF, "Orientation", "1"},
        {true, TIFF, "ImageWidth", width},
        {true, TIFF, "ImageLength", height},
        {true, EXIF, "PixelXDimension", width},
        {true, EXIF, "PixelYDimension", height},
        {oblong, TIFF, "XResolution YResolution"}, /* the file's header has them right */
        {true, EXIF, "MakerNote"},
        {true, HP_XMP_PREFIX, "Thumbnails PageInfo"},
        {true, HP_XMP_PREFIX "g/img/"},
        {true, "http://ns.adobe.com/xmp/note/", "HasExtendedXMP"},
        {true, GAIN_MAP},
        {true, "http://ns.apple.com/HDRGainMap/"},
        {true, GOOGLE "1.0/camera/", "MotionPhoto MicroVideo MicroVideoOffset"},
        {true, GOOGLE "1.0/container/"},
        {true, GOOGLE "1.0/image/"},
        {true, GOOGLE "1.0/depthmap/"},
        {true, GOOGLE "1.0/audio/"},
        {true, GOOGLE "dd/"},
    };
    /* No new value is longer than its property's name, so the text at most doubles. */
    char *packet = hp_arena_alloc(arena, xmp->size + 1, 3, error);
    if (!packet)
        return false;
    memcpy(packet, xmp->data, xmp->size);
    packet[xmp->size] = 0;
    char *changed = packet + xmp->size + 1;
    bindings bound = {.count = 0};
    bind_prefixes(&bound, packet, changes, HP_COUNT(changes));
    bool is_utf8 = strlen(packet) >= 4; /* UTF-16 and UTF-32 have a zero by then */
    int64_t size = is_utf8 ? copy_changed(changed, packet, &bound) - changed : 0;
    *xmp = (hp_bytes){size ? (const uint8_t *)changed : NULL, size};
    return true;
}
