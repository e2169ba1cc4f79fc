#include "model/checkpoint/coder.h"

#include <xxhash.h>

#include "base/text.h"
#include "log/type_coding.h"
#include "model/common_notes.h"
#include "model/mpi/shapes.h"

typedef uint32_t group_size;

struct coder coder_for_writing(const struct replay *replay)
{
    return (struct coder){.replay = (struct replay *)replay};
}

struct coder coder_for_reading(struct replay *replay, struct cursor in)
{
    return (struct coder){.is_reading = true, .replay = replay, .in = in};
}

uint8_t *coder_finish(struct coder *coder)
{
    arrfree(coder->groups);
    hmfree(coder->numbers);
    arrfree(coder->objects);
    return coder->out;
}

bool coder_require(struct coder *coder, bool condition)
{
    coder->has_failed |= coder->is_reading && !condition;
    return !coder->has_failed;
}

static size_t bytes_left(const struct coder *coder)
{
    return coder->has_failed ? 0 : (size_t)(coder->in.end - coder->in.at);
}

void code_open(struct coder *coder)
{
    group_size size = 0;
    if (!coder->is_reading) {
        arrput(coder->groups, arrlenu(coder->out));
        memset(arraddnptr(coder->out, sizeof size), 0, sizeof size);
        return;
    }
    const uint8_t *bytes = NULL;
    if (bytes_left(coder) > 0 && coder_require(coder, cursor_bytes(&coder->in, sizeof size, &bytes)))
        memcpy(&size, bytes, sizeof size);
    if (!coder_require(coder, size <= bytes_left(coder)))
        size = 0;
    arrput(coder->groups, (size_t)(coder->in.end - coder->in.at) - size);
    coder->in.end = coder->in.at + size;
}

void code_close(struct coder *coder)
{
    size_t mark = arrpop(coder->groups);
    if (coder->is_reading) {
        coder->in = (struct cursor){coder->in.end, coder->in.end + mark};
    } else {
        group_size size = (group_size)(arrlenu(coder->out) - mark - sizeof size);
        memcpy(coder->out + mark, &size, sizeof size);
    }
}

uint64_t code_number(struct coder *coder, uint64_t value)
{
    if (!coder->is_reading) {
        uint8_t *end =
            varint_put(arraddnptr(coder->out, VARINT_MAX_BYTES), varint_from_signed((int64_t)value));
        arrsetlen(coder->out, (size_t)(end - coder->out));
        return value;
    }
    bool is_there = bytes_left(coder) > 0 && coder_require(coder, cursor_varint(&coder->in, &value));
    return is_there ? (uint64_t)varint_to_signed(value) : 0;
}

uint64_t code_within(struct coder *coder, uint64_t value, int64_t least, int64_t limit)
{
    value = code_number(coder, value);
    return coder_require(coder, (int64_t)value >= least && (int64_t)value < limit) ? value : 0;
}

size_t code_count(struct coder *coder, size_t count)
{
    count = code_number(coder, count);
    return coder_require(coder, count <= bytes_left(coder)) ? count : 0;
}

void *code_length(struct coder *coder, void *vector, size_t item_size)
{
    size_t length = code_count(coder, arrlenu((char *)vector));
    if (!coder->is_reading)
        return vector;
    arrfree(vector);
    if (length == 0)
        return NULL;
    vector = stbds_arrgrowf(NULL, item_size, 0, length);
    stbds_header(vector)->length = length;
    return memset(vector, 0, length * item_size);
}

void code_introduce(struct coder *coder, enum shared_kind kind, void *object)
{
    uint64_t number = hmlenu(coder->numbers) + 1;
    struct shared shared = {object, kind};
    if (coder->is_reading)
        arrput(coder->objects, shared);
    else
        hmput(coder->numbers, shared, number);
}

static uint64_t number_of(struct coder *coder, enum shared_kind kind, const void *object)
{
    return coder->is_reading || !object ? 0 : hmget(coder->numbers, ((struct shared){(void *)object, kind}));
}

static void *object_numbered(struct coder *coder, enum shared_kind kind, uint64_t number)
{
    if (number == 0 ||
        !coder_require(coder, number <= arrlenu(coder->objects) && coder->objects[number - 1].kind == kind))
        return NULL;
    return coder->objects[number - 1].object;
}

void *code_reference(struct coder *coder, enum shared_kind kind, const void *object)
{
    uint64_t number = code_number(coder, number_of(coder, kind, object));
    return coder->is_reading ? object_numbered(coder, kind, number) : (void *)object;
}

const void *code_shared(struct coder *coder, enum shared_kind kind, const void *object, describer *describe)
{
    if (!code_number(coder, object && number_of(coder, kind, object) == 0))
        return code_reference(coder, kind, object);
    code_open(coder);
    object = describe(coder, coder->is_reading ? NULL : object);
    code_close(coder);
    code_introduce(coder, kind, (void *)object);
    return object;
}

void code_bytes(struct coder *coder, uint8_t **vector)
{
    *vector = code_length(coder, *vector, 1);
    size_t size = arrlenu(*vector);
    const uint8_t *bytes = NULL;
    if (size > 0 && !coder->is_reading)
        memcpy(arraddnptr(coder->out, size), *vector, size);
    else if (size > 0 && cursor_bytes(&coder->in, size, &bytes))
        memcpy(*vector, bytes, size);
}

void code_values(struct coder *coder, uint64_t **vector)
{
    CODE_EACH (coder, value, *vector)
        CODE(coder, *value);
}

void code_indexes(struct coder *coder, int **vector, int limit)
{
    CODE_EACH (coder, index, *vector)
        CODE_WITHIN(coder, *index, 0, limit);
}

static const void *describe_text(struct coder *coder, const void *object)
{
    uint8_t *bytes = NULL;
    for (const char *letter = object; letter && *letter; letter++)
        arrput(bytes, (uint8_t)*letter);
    code_bytes(coder, &bytes);
    arrput(bytes, '\0');
    /* Texts are compared as pointers, and this is the only one that the model does not intern. */
    if (text_equal((const char *)bytes, USER_REDUCTION))
        object = USER_REDUCTION;
    else if (coder->is_reading)
        object = run_intern(coder->replay->run, (const char *)bytes);
    arrfree(bytes);
    return object;
}

void code_text(struct coder *coder, const char **text)
{
    *text = code_shared(coder, SHARED_TEXT, *text, describe_text);
}

static const void *describe_site(struct coder *coder, const void *object)
{
    struct site site = object ? *(const struct site *)object : (struct site){0};
    code_text(coder, &site.function);
    CODE(coder, site.kind);
    CODE(coder, site.traits);
    code_text(coder, &site.command_line);
    CODE_EACH (coder, frame, site.frames) {
        code_open(coder);
        code_text(coder, &frame->module);
        code_text(coder, &frame->build_id);
        CODE(coder, frame->offset);
        code_text(coder, &frame->script_function);
        coder_require(coder, frame->module && frame->build_id);
        code_close(coder);
    }
    return coder->is_reading ? intern_site(coder->replay->run, &site) : object;
}

void code_site(struct coder *coder, const struct site **site)
{
    *site = code_shared(coder, SHARED_SITE, *site, describe_site);
}

void code_call_site(struct coder *coder, const struct site **site)
{
    code_site(coder, site);
    coder_require(coder, *site && (*site)->function);
}

static uint64_t *values_of_map(const struct type_map *map)
{
    uint64_t *values = NULL;
    arrsetlen(values, MAX_LOGGED_VALUES);
    size_t count = map ? type_map_encode(map, values, MAX_LOGGED_VALUES) : 0;
    arrsetlen(values, count);
    return values;
}

static const struct datatype *intern_datatype(struct mpi_model *model, struct datatype draft,
                                              const uint64_t *values)
{
    struct datatype_key key = {draft.name, draft.size, draft.made_at,
                               XXH3_64bits(values, arrlenu(values) * sizeof *values)};
    struct datatype *datatype = hmget(model->datatypes, key);
    if (!datatype) {
        datatype = NEW(struct datatype);
        *datatype = draft;
        datatype->map = values ? type_map_decode(values, arrlenu(values)) : NULL;
        hmput(model->datatypes, key, datatype);
    }
    return datatype;
}

static const void *describe_datatype(struct coder *coder, const void *object)
{
    struct datatype datatype = object ? *(const struct datatype *)object : (struct datatype){0};
    uint64_t *values = object ? values_of_map(datatype.map) : NULL;
    code_text(coder, &datatype.name);
    CODE(coder, datatype.size);
    code_site(coder, &datatype.made_at);
    code_values(coder, &values);
    object = coder->is_reading ? intern_datatype(coder->replay->mpi, datatype, values) : object;
    arrfree(values);
    return object;
}

void code_datatype(struct coder *coder, const struct datatype **datatype)
{
    *datatype = code_shared(coder, SHARED_DATATYPE, *datatype, describe_datatype);
}

void code_payload(struct coder *coder, struct payload *payload)
{
    CODE(coder, payload->count);
    code_datatype(coder, &payload->datatype);
}
