#include "source/saved_map.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/containers.h"
#include "base/json_file.h"

enum {
    SAVED_MAP_FORMAT = 1,
    HEXADECIMAL = 16
};

static json_t *true_or_absent(bool flag)
{
    return flag ? json_true() : NULL;
}

static json_t *frame_to_json(const struct source_frame *frame)
{
    return json_pack("{s:s*, s:s*, s:i, s:s*, s:b, s:o*}", "function", frame->function, "file", frame->file,
                     "line", frame->line, "text", frame->text, "in_system_header", frame->in_system_header,
                     "in_installed_module", true_or_absent(frame->in_installed_module));
}

static json_t *answer_to_json(const struct answer *answer)
{
    json_t *frames = json_array();
    FOR_EACH (frame, answer->frames)
        json_array_append_new(frames, frame_to_json(frame));
    json_t *offset = json_sprintf("0x%" PRIx64, answer->offset);
    return json_pack("{s:s, s:s, s:o, s:s*, s:o*, s:o}", "module", answer->module, "build_id",
                     answer->build_id, "offset", offset, "callee", answer->callee, "is_ambiguous",
                     true_or_absent(answer->is_ambiguous), "frames", frames);
}

int saved_map_write(struct answer *const *answers, const struct variable_map *variables, const char *path,
                    struct error *err)
{
    json_t *addresses = json_array();
    FOR_EACH (answer, answers)
        json_array_append_new(addresses, answer_to_json(*answer));
    json_t *document = json_pack("{s:i, s:o}", "format", SAVED_MAP_FORMAT, "addresses", addresses);
    variable_map_save(variables, document);
    int result = json_file_save_compact(document, path, err);
    json_decref(document);
    return result;
}

static bool add_frame_from_json(struct answer *answer, json_t *entry)
{
    struct source_frame frame = {0};
    int in_system_header = 0;
    if (json_unpack(entry, "{s?s, s?s, s:i, s?s, s:b}", "function", &frame.function, "file", &frame.file,
                    "line", &frame.line, "text", &frame.text, "in_system_header", &in_system_header) < 0)
        return false;
    if (frame.line < 0 || frame.line != json_integer_value(json_object_get(entry, "line")))
        return false;
    frame.in_system_header = in_system_header;
    frame.in_installed_module = json_is_true(json_object_get(entry, "in_installed_module"));
    answer_add_frame(answer, &frame);
    return true;
}

static bool parse_offset(const char *digits, uint64_t *offset)
{
    char *end = NULL;
    errno = 0;
    *offset = strtoull(digits, &end, HEXADECIMAL);
    return isxdigit((unsigned char)digits[0]) && *end == '\0' && errno == 0;
}

static struct answer *answer_from_json(json_t *entry)
{
    struct code_address address = {0};
    const char *offset = NULL;
    const char *callee = NULL;
    json_t *frames = NULL;
    if (json_unpack(entry, "{s:s, s:s, s:s, s?s, s:o}", "module", &address.module, "build_id",
                    &address.build_id, "offset", &offset, "callee", &callee, "frames", &frames) < 0)
        return NULL;
    if (!parse_offset(offset, &address.offset) || json_array_size(frames) == 0)
        return NULL;
    struct answer *answer = answer_create(&address, callee);
    answer->is_ambiguous = json_is_true(json_object_get(entry, "is_ambiguous"));
    for (size_t i = 0; i < json_array_size(frames); i++) {
        if (!add_frame_from_json(answer, json_array_get(frames, i))) {
            answer_destroy(answer);
            return NULL;
        }
    }
    return answer;
}

static int read_answers(struct answer ***answers, const json_t *addresses, const char *path,
                        struct error *err)
{
    if (!json_is_array(addresses))
        return fail(err, "%s is damaged: it has no list of addresses", path);
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        struct answer *answer = answer_from_json(json_array_get(addresses, i));
        if (!answer)
            return fail(err, "%s is damaged at address %zu of %zu", path, i + 1, json_array_size(addresses));
        arrput(*answers, answer);
    }
    return 0;
}

int saved_map_read(struct answer ***answers, struct variable_map *variables, const char *path,
                   struct error *err)
{
    *answers = NULL;
    json_t *document = json_file_load(path, SAVED_MAP_FORMAT, err);
    if (!document)
        return -1;
    int result = read_answers(answers, json_object_get(document, "addresses"), path, err);
    if (result == 0 && !variable_map_load(variables, document))
        result = fail(err, "%s is damaged in its types or variables", path);
    json_decref(document);
    if (result < 0) {
        FOR_EACH (answer, *answers)
            answer_destroy(*answer);
        arrfree(*answers);
    }
    return result;
}
