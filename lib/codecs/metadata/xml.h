/* Cuts XML into pieces that together are all of its text, so that a caller can copy some and leave
 * out others. It expands no entity and rejects nothing: what is not well formed counts as text. */
#ifndef HP_CODECS_METADATA_XML_H
#define HP_CODECS_METADATA_XML_H

#include <stdbool.h>

typedef struct {
    const char *text; /* NULL if there is none */
    int length;
} hp_span;

/* Start one as {.rest = text}. The text ends in a zero, and is under 2 GiB. */
typedef struct {
    const char *rest;
    bool in_tag;
    /* The current piece */
    enum {
        HP_XML_OPEN,      /* <name */
        HP_XML_ATTRIBUTE, /* name="value", with the space before it */
        HP_XML_CONTENT,   /* the > that ends a start tag */
        HP_XML_TEXT,      /* also a comment, a CDATA section or an instruction */
        HP_XML_CLOSE,     /* </name> or /> */
    } kind;
    hp_span whole, prefix, name, value; /* `name` is without its prefix */
} hp_xml;

/* Moves to the next piece. False at the end. */
bool hp_xml_next(hp_xml *xml);

/* Moves to the piece that closes the innermost open element, or to the end. */
void hp_xml_skip_element(hp_xml *xml);

/* Whether the piece opens an element of that name. */
bool hp_xml_opens(const hp_xml *xml, const char *name);

/* The value of an attribute of the element that the piece opens. */
hp_span hp_xml_attribute(const hp_xml *xml, const char *name);

bool hp_span_is(hp_span span, const char *text);
bool hp_span_starts(hp_span span, const char *text);

/* Whether it is one of the words of `list`, which has spaces between them. */
bool hp_span_is_among(hp_span span, const char *list);

#endif
