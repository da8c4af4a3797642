#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codecs/metadata/xml.h"
#include "codecs/tiff/module/tiff_stack.h"
#include "codecs/tiff/tiff_pages.h"

enum { START_BYTES = 2048 }; /* of a description: enough to tell its kind, and all of ImageJ's */

static bool is_imagej(const char *text)
{
    return strncmp(text, "ImageJ=", strlen("ImageJ=")) == 0;
}

static bool is_ome(const char *text)
{
    return text[0] == '<' && (strstr(text, "<OME") || strstr(text, ":OME "));
}

/* `order` lists the axes, from the one that changes with every page. Returns how many pages. */
static int64_t set_strides(hp_tiff_stack *stack, const int order[HP_STACK_AXES])
{
    int64_t pages = 1;
    for (int i = 0; i < HP_STACK_AXES; i++) {
        stack->stride[order[i]] = pages;
        pages = hp_mul(pages, stack->size[order[i]]);
    }
    return pages;
}

/* ImageJ keeps the pixels per unit in the tags of resolution, and names the unit itself. */
static hp_spacing imagej_spacing(const char *text, hp_tiff_file *file, int64_t directory)
{
    double x = hp_tiff_real(file, directory, TIFFTAG_XRESOLUTION, 1);
    double y = hp_tiff_real(file, directory, TIFFTAG_YRESOLUTION, x);
    double z = hp_tiff_imagej_number(text, "spacing", 1);
    bool unitless = hp_tiff_integer(file, directory, TIFFTAG_RESOLUTIONUNIT, 0) <= RESUNIT_NONE;
    bool stated = strstr(text, "\nunit=") || (unitless && (x != 1 || y != 1 || z != 1));
    return stated && x > 0 && y > 0 ? (hp_spacing){1 / x, 1 / y, z} : (hp_spacing){0};
}

static bool read_imagej_axes(hp_tiff_stack *stack, const char *text, int64_t pages)
{
    static const char *const keys[HP_STACK_AXES] = {"channels", "slices", "frames"};
    static const int order[] = {HP_STACK_CHANNEL, HP_STACK_SLICE, HP_STACK_TIME};
    for (int i = 0; i < HP_STACK_AXES; i++)
        stack->size[i] = (int64_t)fmax(hp_tiff_imagej_number(text, keys[i], 1), 1);
    if (pages == 1 && hp_tiff_imagej_number(text, "images", 1) > 1)
        return false;
    /* Where it names no other axis, the pages are slices, however many there are. */
    if (stack->size[HP_STACK_CHANNEL] == 1 && stack->size[HP_STACK_TIME] == 1)
        stack->size[HP_STACK_SLICE] = pages;
    return set_strides(stack, order) == pages;
}

static double real_attribute(const hp_xml *xml, const char *name, double otherwise)
{
    hp_span value = hp_xml_attribute(xml, name);
    double number = value.text ? strtod(value.text, NULL) : -1;
    return number >= 0 && number <= INT32_MAX ? number : otherwise;
}

static int64_t whole_attribute(const hp_xml *xml, const char *name, int64_t otherwise)
{
    return (int64_t)real_attribute(xml, name, (double)otherwise);
}

/* OME's data set may be spread over files. Each TiffData element places some of its planes. */
typedef struct {
    hp_span uuid;        /* of this file */
    hp_tiff_stack whole; /* of the data set */
    int64_t planes, pages;
    int64_t *plane_of; /* each page's, plus 1; 0 for none */
    int64_t placed;
    bool any_placing;
} ome_layout;

static void read_pixels(ome_layout *ome, const hp_xml *pixels, int samples)
{
    static const char *const names[HP_STACK_AXES] = {"SizeC", "SizeZ", "SizeT"};
    static const char letters[] = "CZT";
    int64_t *size = ome->whole.size;
    int order[] = {HP_STACK_CHANNEL, HP_STACK_SLICE, HP_STACK_TIME};
    hp_span stated = hp_xml_attribute(pixels, "DimensionOrder");
    bool known = hp_span_is_among(stated, "XYCZT XYCTZ XYZCT XYZTC XYTCZ XYTZC");
    for (int i = 0; i < HP_STACK_AXES; i++) {
        size[i] = hp_max(whole_attribute(pixels, names[i], 1), 1);
        if (known)
            order[i] = (int)(strchr(letters, stated.text[2 + i]) - letters);
    }
    size[HP_STACK_CHANNEL] = hp_div_up(size[HP_STACK_CHANNEL], samples);
    ome->planes = set_strides(&ome->whole, order);
}

static bool is_elsewhere(const ome_layout *ome, hp_xml xml)
{
    while (hp_xml_next(&xml) && xml.kind != HP_XML_CLOSE && xml.kind != HP_XML_OPEN)
        continue;
    if (!ome->uuid.text || !hp_xml_opens(&xml, "UUID"))
        return false;
    while (hp_xml_next(&xml) && xml.kind != HP_XML_CLOSE && xml.kind != HP_XML_TEXT)
        continue;
    return xml.kind == HP_XML_TEXT &&
           !memmem(xml.whole.text, xml.whole.length, ome->uuid.text, ome->uuid.length);
}

static void place_planes(ome_layout *ome, int64_t page, int64_t plane, int64_t count)
{
    /* Placing stops after one too many, so that its time is bounded by the file's size. */
    for (; count-- > 0 && page < ome->pages && ome->placed <= ome->pages; ome->placed++)
        ome->plane_of[page++] = ++plane;
}

static void read_tiff_data(ome_layout *ome, const hp_xml *xml)
{
    static const char *const names[HP_STACK_AXES] = {"FirstC", "FirstZ", "FirstT"};
    ome->any_placing = true;
    if (is_elsewhere(ome, *xml))
        return;
    int64_t plane = 0, count = hp_xml_attribute(xml, "IFD").text ? 1 : ome->planes;
    for (int i = 0; i < HP_STACK_AXES; i++)
        plane += hp_mul(whole_attribute(xml, names[i], 0), ome->whole.stride[i]);
    count = whole_attribute(xml, "PlaneCount", whole_attribute(xml, "NumPlanes", count));
    place_planes(ome, whole_attribute(xml, "IFD", 0), plane, hp_min(count, ome->planes - plane));
}

/* How far a page lies from the first along an axis. */
static int64_t distance(const ome_layout *ome, int64_t page, int axis)
{
    int64_t stride = ome->whole.stride[axis], size = ome->whole.size[axis];
    return (ome->plane_of[page] - 1) / stride % size - (ome->plane_of[0] - 1) / stride % size;
}

/* Whether the pages fill a box of the data set, in an order that strides can state. */
static bool find_strides(const ome_layout *ome, hp_tiff_stack *stack)
{
    int64_t product = 1;
    for (int axis = 0; axis < HP_STACK_AXES; axis++) {
        int64_t size = 1, stride = ome->pages;
        for (int64_t page = ome->pages - 1; page > 0; page--) {
            size = hp_max(size, distance(ome, page, axis) + 1);
            stride = distance(ome, page, axis) ? page : stride;
        }
        for (int64_t page = 0; page < ome->pages; page++)
            if (!ome->plane_of[page] || distance(ome, page, axis) != page / stride % size)
                return false;
        stack->size[axis] = size;
        stack->stride[axis] = stride;
        product = hp_mul(product, size);
    }
    if (product != ome->pages)
        return false;
    /* Each axis must start where a faster one ends, or two pages would be one plane. */
    for (int64_t reached = 1, before = 0; reached < ome->pages;) {
        if (reached == before)
            return false;
        before = reached;
        for (int axis = 0; axis < HP_STACK_AXES; axis++)
            reached *= stack->stride[axis] == reached ? stack->size[axis] : 1;
    }
    return true;
}

/* Reads the first image that has pages in this file. Any others are pages too many. */
static bool read_ome(hp_reader *reader, hp_tiff_native *native, const char *text, int64_t pages,
                     bool *fits, hp_error *error)
{
    ome_layout ome = {.pages = pages};
    ome.plane_of = hp_arena_zeroed(reader->arena, pages, sizeof *ome.plane_of, error);
    if (!ome.plane_of)
        return false;
    bool in_image = false;
    for (hp_xml xml = {.rest = text}; hp_xml_next(&xml);) {
        if (xml.kind != HP_XML_OPEN)
            continue;
        if (hp_xml_opens(&xml, "OME")) {
            ome.uuid = hp_xml_attribute(&xml, "UUID");
        } else if (hp_xml_opens(&xml, "Pixels") && !ome.placed) {
            in_image = true;
            read_pixels(&ome, &xml, native->samples);
            native->spacing = (hp_spacing){real_attribute(&xml, "PhysicalSizeX", 0),
                                           real_attribute(&xml, "PhysicalSizeY", 0),
                                           real_attribute(&xml, "PhysicalSizeZ", 0)};
        } else if (hp_xml_opens(&xml, "TiffData") && in_image) {
            read_tiff_data(&ome, &xml);
        } else if (!hp_span_is_among(xml.name, "Image Channel LightPath UUID AcquisitionDate")) {
            reader->extras = "OME metadata besides its axes and channels";
            in_image &= !hp_xml_opens(&xml, "Pixels");
        }
    }
    if (!ome.any_placing)
        place_planes(&ome, 0, 0, ome.planes);
    *fits = ome.placed == pages && find_strides(&ome, &native->stack);
    return true;
}

static bool load_description(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                             int64_t directory, const char **text, hp_error *error)
{
    bool ok = hp_tiff_native_load(native, file, directory, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII,
                                  reader->arena, error);
    const char *loaded = hp_tiff_native_tag(native, TIFFTAG_IMAGEDESCRIPTION).values;
    *text = loaded ? loaded : "";
    return ok;
}

bool hp_tiff_read_stack(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                        int64_t directory, int64_t pages, hp_error *error)
{
    char start[START_BYTES];
    const char *text;
    hp_tiff_text_start(file, directory, TIFFTAG_IMAGEDESCRIPTION, start, sizeof start);
    if (!is_imagej(start) && !is_ome(start))
        return true;
    if (!load_description(reader, native, file, directory, &text, error))
        return false;
    bool fits;
    native->stack.kind = is_ome(start) ? HP_STACK_OME : HP_STACK_IMAGEJ;
    if (native->stack.kind == HP_STACK_IMAGEJ) {
        fits = read_imagej_axes(&native->stack, text, pages);
        native->spacing = imagej_spacing(text, file, directory);
        if (strstr(text, "origin="))
            reader->extras = "ImageJ's origin";
    } else if (!read_ome(reader, native, text, pages, &fits, error)) {
        return false;
    }
    if (!fits)
        memset(native->stack.size, 0, sizeof native->stack.size);
    reader->description.spacing = native->spacing;
    return true;
}

bool hp_tiff_read_calibration(hp_reader *reader, hp_tiff_native *native, hp_tiff_file *file,
                              hp_error *error)
{
    char start[START_BYTES];
    const char *text;
    hp_resolution *resolution = &reader->description.metadata.resolution;
    hp_tiff_text_start(file, file->first, TIFFTAG_IMAGEDESCRIPTION, start, sizeof start);
    /* OME's description is too long to read for each page. Its calibration, if it is repeated as
     * the resolution, could then not be scaled, and is dropped. */
    if (is_ome(start) && resolution->x == resolution->y)
        *resolution = (hp_resolution){0};
    if (!is_imagej(start))
        return true;
    native->stack.kind = HP_STACK_IMAGEJ;
    reader->description.spacing = native->spacing = imagej_spacing(start, file, file->first);
    return load_description(reader, native, file, file->first, &text, error);
}
