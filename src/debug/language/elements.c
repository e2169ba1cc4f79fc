/* Blocks as typed arrays. Their bytes need not be aligned. */
#include <math.h>

#include "base/memory.h"
#include "base/text.h"
#include "debug/language/value.h"

#define INT_ELEMENTS(X)                   \
    X(ELEMENT_UNKNOWN, uint8_t, "byte")   \
    X(ELEMENT_CHAR, uint8_t, "char")      \
    X(ELEMENT_INT8, int8_t, "int8")       \
    X(ELEMENT_UINT8, uint8_t, "uint8")    \
    X(ELEMENT_INT16, int16_t, "int16")    \
    X(ELEMENT_UINT16, uint16_t, "uint16") \
    X(ELEMENT_INT32, int32_t, "int32")    \
    X(ELEMENT_UINT32, uint32_t, "uint32") \
    X(ELEMENT_INT64, int64_t, "int64")    \
    X(ELEMENT_UINT64, uint64_t, "uint64")
#define REAL_ELEMENTS(X)             \
    X(ELEMENT_FLOAT, float, "float") \
    X(ELEMENT_DOUBLE, double, "double")

static const struct {
    const char *name;
    size_t size;
} ELEMENTS[ELEMENT_KINDS] = {
#define ROW(code, type, name) [code] = {name, sizeof(type)},
    INT_ELEMENTS(ROW) REAL_ELEMENTS(ROW)
#undef ROW
};

static const struct {
    const char *name;
    enum gate_element element;
} SYNONYMS[] = {{"byte", ELEMENT_UINT8},      {"bytes", ELEMENT_UINT8},   {"uchar", ELEMENT_UINT8},
                {"short", ELEMENT_INT16},     {"ushort", ELEMENT_UINT16}, {"int", ELEMENT_INT32},
                {"unsigned", ELEMENT_UINT32}, {"uint", ELEMENT_UINT32},   {"long", ELEMENT_INT64},
                {"ulong", ELEMENT_UINT64},    {"size_t", ELEMENT_UINT64}, {"real", ELEMENT_DOUBLE}};

enum gate_element element_named(const char *word)
{
    if (!word)
        return ELEMENT_UNKNOWN;
    for (enum gate_element element = ELEMENT_CHAR; element < ELEMENT_KINDS; element++) {
        if (!text_starts_with(word, ELEMENTS[element].name))
            continue;
        const char *rest = word + strlen(ELEMENTS[element].name);
        if (!*rest || text_equal(rest, "_t"))
            return element;
    }
    for (size_t i = 0; i < COUNT_OF(SYNONYMS); i++) {
        if (text_equal(word, SYNONYMS[i].name))
            return SYNONYMS[i].element;
    }
    return ELEMENT_UNKNOWN;
}

const char *element_name(enum gate_element element)
{
    return ELEMENTS[element].name;
}

size_t element_size(enum gate_element element)
{
    return ELEMENTS[element].size;
}

bool element_is_real(enum gate_element element)
{
    return element == ELEMENT_FLOAT || element == ELEMENT_DOUBLE;
}

size_t element_count(const struct gate_value *block)
{
    return block->type == GATE_STRING ? block->size : block->size / element_size(block->element);
}

struct gate_value element_at(const struct gate_value *block, size_t place)
{
    enum gate_element element = block->type == GATE_STRING ? ELEMENT_CHAR : block->element;
    const char *bytes = (const char *)block->bytes + place * element_size(element);
#define LOAD(code, type, make, wide)           \
    if (element == (code)) {                   \
        type number;                           \
        memcpy(&number, bytes, sizeof number); \
        return make((wide)number);             \
    }
#define LOAD_INT(code, type, name) LOAD(code, type, value_of_int, int64_t)
#define LOAD_REAL(code, type, name) LOAD(code, type, value_of_real, double)
    REAL_ELEMENTS(LOAD_REAL)
    INT_ELEMENTS(LOAD_INT)
    return (struct gate_value){0};
}

int64_t value_as_int(const struct gate_value *number)
{
    if (number->type != GATE_REAL)
        return number->integer;
    if (isnan(number->real))
        return 0;
    if (number->real >= (double)INT64_MAX)
        return INT64_MAX;
    return number->real <= (double)INT64_MIN ? INT64_MIN : (int64_t)number->real;
}

void element_store(void *bytes, enum gate_element element, size_t place, const struct gate_value *number)
{
    char *target = (char *)bytes + place * element_size(element);
#define STORE(code, type, convert)                    \
    if (element == (code)) {                          \
        type converted = (type)convert(number);       \
        memcpy(target, &converted, sizeof converted); \
    }
#define STORE_INT(code, type, name) STORE(code, type, value_as_int)
#define STORE_REAL(code, type, name) STORE(code, type, value_as_real)
    REAL_ELEMENTS(STORE_REAL)
    INT_ELEMENTS(STORE_INT)
}
