#include "report/sarif_parts.h"

#include <libxml/uri.h>

#include "base/containers.h"
#include "base/text.h"
#include "report/source_root.h"

static const char ROOT_ID[] = "SRCROOT";

static void append_escaped(char **message, const char *text, bool escapes_brackets)
{
    const char *special = escapes_brackets ? "{}[]\\" : "{}";
    for (;;) {
        int length = (int)strcspn(text, special);
        text_append(message, "%.*s", length, text);
        char next = text[length];
        if (!next)
            return;
        text_append(message, "%c%c", next == '{' || next == '}' ? next : '\\', next);
        text += length + 1;
    }
}

/* Not every viewer removes a backslash, so x[i] is escaped only where it could be read as a link. */
void sarif_append_literal(char **message, const char *text)
{
    append_escaped(message, text, strstr(text, "](") != NULL);
}

void sarif_append_link(char **message, const char *label, int id)
{
    text_append(message, "[");
    append_escaped(message, label, true);
    text_append(message, "](%d)", id);
}

json_t *sarif_message(const char *text)
{
    char *escaped = NULL;
    sarif_append_literal(&escaped, text);
    json_t *message = json_pack("{s:s}", "text", escaped);
    free(escaped);
    return message;
}

static json_t *uri_of(const char *path)
{
    xmlChar *encoded = xmlURIEscapeStr(BAD_CAST path, BAD_CAST "/");
    json_t *uri = json_sprintf("%s%s", path[0] == '/' ? "file://" : "", (const char *)encoded);
    xmlFree(encoded);
    return uri;
}

json_t *sarif_base_ids(const char *root)
{
    return json_pack("{s:{s:o}}", ROOT_ID, "uri", uri_of(root));
}

static json_t *artifact_location(const char *root, const char *path)
{
    char *relative = source_root_relative(root, path);
    json_t *artifact = json_pack("{s:o, s:s*}", "uri", uri_of(relative ? relative : path), "uriBaseId",
                                 relative ? ROOT_ID : NULL);
    free(relative);
    return artifact;
}

/* GitHub requires a line, so the first one stands for the whole file. */
static json_t *region_of(const struct frame *frame, const char *text)
{
    bool has_line = frame->file && frame->line > 0;
    json_t *snippet = has_line && text ? json_pack("{s:s}", "text", text) : NULL;
    return json_pack("{s:i, s:o*}", "startLine", has_line ? frame->line : 1, "snippet", snippet);
}

json_t *sarif_location(const char *root, const struct frame *frame, const char *text, const char *note)
{
    json_t *location = json_object();
    const char *path = frame->file ? frame->file : frame->module;
    if (path)
        json_object_set_new(location, "physicalLocation",
                            json_pack("{s:o, s:o}", "artifactLocation", artifact_location(root, path),
                                      "region", region_of(frame, text)));
    if (frame->function)
        json_object_set_new(
            location, "logicalLocations",
            json_pack("[{s:s, s:s}]", "fullyQualifiedName", frame->function, "kind", "function"));
    if (note)
        json_object_set_new(location, "message", sarif_message(note));
    return location;
}

json_t *sarif_stack(const char *root, const struct frame *frames, const char *note)
{
    json_t *list = json_array();
    FOR_EACH (frame, frames) {
        json_array_append_new(list, json_pack("{s:o, s:s*}", "location",
                                              sarif_location(root, frame, NULL, frame->context), "module",
                                              frame->module ? path_leaf(frame->module) : NULL));
    }
    return json_pack("{s:o, s:o}", "message", sarif_message(note), "frames", list);
}
