#include "codecs/metadata/xml.h"

#include <string.h>

#include "core/compiler.h"

#define SPACES " \t\r\n"

static hp_span between(const char *first, const char *end)
{
    return (hp_span){first, (int)(end - first)};
}

/* Each of the next three describes the piece at `at`, and returns its end. */

static const char *scan_name(hp_xml *xml, const char *at)
{
    const char *end = at + strcspn(at, SPACES "=/<>\"'"), *colon = memchr(at, ':', end - at);
    xml->prefix = between(at, colon ? colon : at);
    xml->name = between(colon ? colon + 1 : at, end);
    return end;
}

/* NULL if the tag is broken. */
static const char *scan_in_tag(hp_xml *xml, const char *at)
{
    at += strspn(at, SPACES);
    xml->in_tag = false;
    if (at[0] == '>' || (at[0] == '/' && at[1] == '>')) {
        xml->kind = at[0] == '>' ? HP_XML_CONTENT : HP_XML_CLOSE;
        return strchr(at, '>') + 1;
    }
    at = scan_name(xml, at);
    at += strspn(at, SPACES);
    if (*at != '=')
        return NULL;
    at += 1 + strspn(at + 1, SPACES);
    const char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    if (!closing)
        return NULL;
    xml->in_tag = true;
    xml->kind = HP_XML_ATTRIBUTE;
    xml->value = between(at + 1, closing);
    return closing + 1;
}

static const char *scan_outside(hp_xml *xml, const char *at)
{
    static const char *const brackets[][2] = {
        {"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}, {"<!", ">"}, {"</", ">"}};
    xml->kind = HP_XML_TEXT;
    if (*at != '<')
        return at + strcspn(at, "<");
    for (int i = 0; i < HP_COUNT(brackets); i++) {
        if (strncmp(at, brackets[i][0], strlen(brackets[i][0])) != 0)
            continue;
        const char *end = strstr(at, brackets[i][1]);
        if (end && at[1] == '/')
            xml->kind = HP_XML_CLOSE;
        return end ? end + strlen(brackets[i][1]) : at + strlen(at);
    }
    xml->in_tag = true;
    xml->kind = HP_XML_OPEN;
    return scan_name(xml, at + 1);
}

bool hp_xml_next(hp_xml *xml)
{
    const char *at = xml->rest;
    if (!*at)
        return false;
    const char *end = xml->in_tag ? scan_in_tag(xml, at) : NULL;
    xml->rest = end ? end : scan_outside(xml, at);
    xml->whole = between(at, xml->rest);
    return true;
}

void hp_xml_skip_element(hp_xml *xml)
{
    for (int depth = 1; depth && hp_xml_next(xml);)
        depth += (xml->kind == HP_XML_OPEN) - (xml->kind == HP_XML_CLOSE);
}

bool hp_xml_opens(const hp_xml *xml, const char *name)
{
    return xml->kind == HP_XML_OPEN && hp_span_is(xml->name, name);
}

hp_span hp_xml_attribute(const hp_xml *xml, const char *name)
{
    for (hp_xml ahead = *xml; hp_xml_next(&ahead) && ahead.kind == HP_XML_ATTRIBUTE;)
        if (hp_span_is(ahead.name, name))
            return ahead.value;
    return (hp_span){0};
}

bool hp_span_starts(hp_span span, const char *text)
{
    return span.text && (size_t)span.length >= strlen(text) &&
           memcmp(span.text, text, strlen(text)) == 0;
}

bool hp_span_is(hp_span span, const char *text)
{
    return (size_t)span.length == strlen(text) && hp_span_starts(span, text);
}

bool hp_span_is_among(hp_span span, const char *list)
{
    for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] != 0))
        if ((size_t)span.length == length && memcmp(span.text, list, length) == 0)
            return true;
    return false;
}
