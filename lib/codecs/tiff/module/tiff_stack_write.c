/* The ImageDescription is written anew, since the steps may have outdated most of the input's. The
 * parts that are still right are copied. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "codecs/metadata/embedded.h"
#include "codecs/metadata/xml.h"
#include "codecs/tiff/module/tiff_stack.h"

typedef struct {
    char *at, *end; /* the room that is left */
    const char *old;
    const hp_writer *writer;
    const hp_tiff_stack *stack;
    int samples;
    bool same_values, all_metadata;
} draft;

static HP_PRINTF(2, 3) void put(draft *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text->at, text->end - text->at, format, arguments);
    va_end(arguments);
    text->at += hp_clamp(length, 0, text->end - text->at - 1);
}

static void put_span(draft *text, hp_span span)
{
    if (!hp_may_hold_picture(span.text, span.length))
        put(text, "%.*s", span.length, span.text);
}

static bool imagej_keeps(const draft *text, hp_span key)
{
    if (hp_span_is_among(key, "unit yunit zunit"))
        return text->writer->description.spacing.x > 0;
    if (hp_span_is_among(key, "min max cf c0 c1 c2 c3 c4 vunit zeroclip"))
        return text->same_values;
    if (hp_span_is_among(key, "ImageJ images channels slices frames hyperstack spacing xorigin "
                              "yorigin zorigin overlays"))
        return false;
    return text->all_metadata || hp_span_is_among(key, "mode loop fps finterval tunit");
}

static void put_imagej(draft *text)
{
    static const char *const keys[HP_STACK_AXES] = {"channels", "slices", "frames"};
    hp_spacing spacing = text->writer->description.spacing;
    int axes = 0;
    put(text, "ImageJ=1.11a\nimages=%" PRId64 "\n", hp_tiff_stack_pages(text->stack));
    for (int i = 0; i < HP_STACK_AXES; i++) {
        axes += text->stack->size[i] > 1;
        if (text->stack->size[i] > 1)
            put(text, "%s=%" PRId64 "\n", keys[i], text->stack->size[i]);
    }
    if (axes > 1 || strstr(text->old, "\nhyperstack=true"))
        put(text, "hyperstack=true\n");
    if (spacing.x > 0 && (spacing.z != 1 || strstr(text->old, "\nspacing=")))
        put(text, "spacing=%.15g\n", spacing.z);
    for (const char *line = text->old; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n"), key = (int)strcspn(line, "=\n");
        if (key < length && imagej_keeps(text, (hp_span){line, key}) &&
            !hp_may_hold_picture(line, length))
            put(text, "%.*s\n", length, line);
        line += length;
    }
}

/* OME has no name for fp16 or for integers of 64 bits. Readers then go by the pages' own tags. */
static const char *ome_type(hp_type type)
{
    if (hp_type_bytes(type) == 8)
        return "double";
    return hp_type_kind(type) == 'f' ? "float" : type == HP_BOOL ? "bit" : hp_type_name(type);
}

/* Moves to the next element of that name, or else to the end. */
static bool find(hp_xml *xml, const char *name)
{
    while (hp_xml_next(xml))
        if (hp_xml_opens(xml, name))
            return true;
    return false;
}

/* Copies the attributes of the element that `xml` opens, if they are among `names`. */
static void put_attributes(draft *text, hp_xml xml, const char *names)
{
    while (hp_xml_next(&xml) && xml.kind == HP_XML_ATTRIBUTE)
        if (!xml.prefix.length && hp_span_is_among(xml.name, names))
            put_span(text, xml.whole);
}

static void put_ome_pixels(draft *text, const hp_xml *old)
{
    const hp_tiff_stack *stack = text->stack;
    const hp_tensor *tensor = &text->writer->tensor;
    char order[HP_STACK_AXES + 1] = "";
    for (int i = 0; i < HP_STACK_AXES; i++) {
        int place = 0;
        for (int j = 0; j < HP_STACK_AXES; j++)
            place += stack->stride[j] < stack->stride[i] ||
                     (stack->stride[j] == stack->stride[i] && j < i);
        order[place] = "CZT"[i];
    }
    put(text,
        "<Pixels ID=\"Pixels:0\" DimensionOrder=\"XY%s\" Type=\"%s\" SizeX=\"%" PRId64
        "\" SizeY=\"%" PRId64 "\" SizeC=\"%" PRId64 "\" SizeZ=\"%" PRId64 "\" SizeT=\"%" PRId64
        "\" Interleaved=\"%s\"",
        order, ome_type(tensor->type), tensor->shape.w, tensor->shape.h,
        stack->size[HP_STACK_CHANNEL] * text->samples, stack->size[HP_STACK_SLICE],
        stack->size[HP_STACK_TIME], text->samples > 1 ? "true" : "false");
    hp_spacing spacing = text->writer->description.spacing;
    const double sizes[] = {spacing.x, spacing.y, spacing.z};
    for (int i = 0; i < HP_COUNT(sizes); i++)
        if (sizes[i] > 0)
            put(text, " PhysicalSize%c=\"%.15g\"", "XYZ"[i], sizes[i]);
    put_attributes(text, *old,
                   "PhysicalSizeXUnit PhysicalSizeYUnit PhysicalSizeZUnit TimeIncrement "
                   "TimeIncrementUnit");
    if (text->same_values)
        put_attributes(text, *old, "SignificantBits");
    put(text, ">");
}

static void put_ome(draft *text, bool same_channels)
{
    put(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
              "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\">"
              "<Image ID=\"Image:0\"");
    hp_xml old = {.rest = text->old}, date = old;
    if (find(&old, "Image") && text->all_metadata)
        put_attributes(text, old, "Name");
    put(text, ">");
    if (text->all_metadata && find(&date, "AcquisitionDate") && hp_xml_next(&date) &&
        hp_xml_next(&date) && date.kind == HP_XML_TEXT)
        put(text, "<AcquisitionDate>%.*s</AcquisitionDate>", (int)hp_min(date.whole.length, 64),
            date.whole.text);
    find(&old, "Pixels");
    put_ome_pixels(text, &old);
    int64_t channels = text->stack->size[HP_STACK_CHANNEL];
    /* A file that has only some channels of its data set does not tell here which they are. */
    hp_xml beyond = old;
    int64_t stated = 0;
    while (hp_xml_next(&beyond) && !hp_xml_opens(&beyond, "Pixels"))
        stated += hp_xml_opens(&beyond, "Channel");
    for (int64_t c = 0; c < channels; c++) {
        put(text, "<Channel ID=\"Channel:0:%" PRId64 "\" SamplesPerPixel=\"%d\"", c, text->samples);
        if (same_channels && stated == channels && find(&old, "Channel"))
            put_attributes(text, old,
                           "Name Color Fluor IlluminationType AcquisitionMode ContrastMethod "
                           "ExcitationWavelength ExcitationWavelengthUnit EmissionWavelength "
                           "EmissionWavelengthUnit PinholeSize PinholeSizeUnit NDFilter "
                           "PockelCellSetting");
        put(text, "/>");
    }
    put(text, "<TiffData IFD=\"0\" PlaneCount=\"%" PRId64 "\"/></Pixels></Image></OME>",
        hp_tiff_stack_pages(text->stack));
}

bool hp_tiff_add_stack(hp_tiff_tags *tags, const hp_writer *writer, const hp_tiff_native *native,
                       const hp_tiff_stack *stack, int samples, bool same_values, hp_error *error)
{
    enum { NEW_BYTES = 2048, CHANNEL_BYTES = 80 };
    hp_tiff_entry old = hp_tiff_native_tag(native, TIFFTAG_IMAGEDESCRIPTION);
    int64_t room = old.count + NEW_BYTES + stack->size[HP_STACK_CHANNEL] * CHANNEL_BYTES;
    char *start = hp_arena_alloc(writer->arena, room, 1, error);
    if (!start)
        return false;
    draft text = {start,   start + room, old.values ? old.values : "", writer, stack,
                  samples, same_values,  native->all_metadata};
    if (stack->kind == HP_STACK_OME)
        put_ome(&text, !writer->description.rescaled);
    else
        put_imagej(&text);
    hp_tiff_add_text(tags, TIFFTAG_IMAGEDESCRIPTION, start);
    return true;
}
