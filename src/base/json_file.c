#include "base/json_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

char *json_text_member(const json_t *object, const char *key)
{
    return text_printable(json_string_value(json_object_get(object, key)));
}

char **json_texts_member(const json_t *object, const char *key)
{
    char **texts = NULL;
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_is_string(json_array_get(list, i)))
            arrput(texts, text_printable(json_string_value(json_array_get(list, i))));
    }
    return texts;
}

json_t *json_from_texts(char *const *texts)
{
    json_t *list = json_array();
    FOR_EACH (text, texts)
        json_array_append_new(list, json_string(*text));
    return list;
}

json_t *json_from_ranks(const int *ranks)
{
    json_t *list = json_array();
    FOR_EACH (rank, ranks)
        json_array_append_new(list, json_integer(*rank));
    return list;
}

static int save(const json_t *document, const char *path, size_t layout, struct error *err)
{
    char *draft = text_format("%s.part", path);
    int result = 0;
    if (json_dump_file(document, draft, layout) < 0 || rename(draft, path) < 0) {
        result = fail(err, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    return result;
}

int json_file_save(const json_t *document, const char *path, struct error *err)
{
    return save(document, path, JSON_INDENT(1), err);
}

int json_file_save_compact(const json_t *document, const char *path, struct error *err)
{
    return save(document, path, JSON_COMPACT, err);
}

json_t *json_file_load(const char *path, int known_format, struct error *err)
{
    bool is_newer = false;
    return json_file_load_versioned(path, known_format, &is_newer, err);
}

json_t *json_file_load_versioned(const char *path, int known_format, bool *is_newer, struct error *err)
{
    *is_newer = false;
    if (access(path, R_OK) < 0) {
        fail(err, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    json_error_t parse_error;
    json_t *document = json_load_file(path, 0, &parse_error);
    if (!document) {
        fail(err, "%s is damaged or cut off at line %d", path, parse_error.line);
        return NULL;
    }
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format >= 1 && format <= known_format)
        return document;
    *is_newer = format > known_format;
    if (*is_newer)
        fail(err, "%s: format %lld is newer than this Parlens reads (%d); upgrade Parlens", path, format,
             known_format);
    else
        fail(err, "%s was not written by Parlens: it names no format", path);
    json_decref(document);
    return NULL;
}
