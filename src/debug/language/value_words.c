/* Values as people read them, and as they would type them. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "debug/language/value.h"

enum {
    USUAL_ELEMENTS = 8,
    NUMBER_BYTES = 40,
    MOST_CHARACTER_BYTES = 4
};

/* With the fewest digits that give the number back, and never so that it looks like an int. */
static void put_real(FILE *out, double real, bool is_float)
{
    if (isnan(real)) {
        fputs("nan", out);
        return;
    }
    char digits[NUMBER_BYTES];
    for (int precision = is_float ? FLT_DIG : DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, real);
        if (is_float ? strtof(digits, NULL) == (float)real : strtod(digits, NULL) == real)
            break;
    }
    fprintf(out, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static void put_number(FILE *out, const struct gate_value *number, enum gate_element element)
{
    if (number->type == GATE_REAL)
        put_real(out, number->real, element == ELEMENT_FLOAT);
    else if (element == ELEMENT_UINT64)
        fprintf(out, "%" PRIu64, (uint64_t)number->integer);
    else
        fprintf(out, "%" PRId64, number->integer);
}

/* The bytes of the printable character with which the text begins, or 0. */
static size_t printable_length(const char *bytes, size_t size)
{
    if (bytes[0] >= ' ' && bytes[0] <= '~')
        return 1;
    for (size_t length = 2; length <= MOST_CHARACTER_BYTES && length <= size; length++) {
        char *piece = text_format("%.*s", (int)length, bytes);
        char *printable = text_printable(piece);
        bool is_kept = strlen(piece) == length && text_equal(piece, printable);
        free(printable);
        free(piece);
        if (is_kept)
            return length;
    }
    return 0;
}

static void put_string(FILE *out, const char *bytes, size_t size)
{
    static const char SPECIAL[] = "\"\\\n\t\r";
    static const char ESCAPES[] = "\"\\ntr";
    fputc('"', out);
    for (size_t at = 0; at < size;) {
        const char *special = bytes[at] ? strchr(SPECIAL, bytes[at]) : NULL;
        size_t length = special ? 0 : printable_length(bytes + at, size - at);
        if (special)
            fprintf(out, "\\%c", ESCAPES[special - SPECIAL]);
        else if (length == 0)
            fprintf(out, "\\x%02x", (unsigned char)bytes[at]);
        else
            fwrite(bytes + at, 1, length, out);
        at += length ? length : 1;
    }
    fputc('"', out);
}

static void put_elements(FILE *out, const struct gate_value *block, size_t shown, size_t count)
{
    fputc('{', out);
    for (size_t i = 0; i < shown; i++) {
        struct gate_value number = element_at(block, i);
        fputs(i ? ", " : "", out);
        put_number(out, &number, block->element);
    }
    fputs(shown < count ? ", ...}" : "}", out);
}

static void put_block(FILE *out, const struct gate_value *block, size_t size, size_t most_elements)
{
    size_t count = size / element_size(block->element);
    size_t shown = element_count(block) < most_elements ? element_count(block) : most_elements;
    const char *plural = count == 1 ? "" : "s";
    if (block->element == ELEMENT_UNKNOWN || (block->size == 0 && size > 0)) {
        fprintf(out, "block of %zu %s%s", count, element_name(block->element), plural);
        return;
    }
    if (block->element == ELEMENT_CHAR) {
        size_t most_chars = most_elements > PREVIEW_BYTES ? most_elements : PREVIEW_BYTES;
        shown = block->size < most_chars ? block->size : most_chars;
        put_string(out, block->bytes, shown);
        fputs(shown < count ? "..." : "", out);
    } else {
        put_elements(out, block, shown, count);
    }
    fprintf(out, " (%zu %s%s)", count, element_name(block->element), plural);
}

static void put_scalar(FILE *out, const struct gate_value *value)
{
    if (value_is_number(value))
        put_number(out, value, ELEMENT_UNKNOWN);
    else if (value->type == GATE_STRING)
        put_string(out, value->bytes, value->size);
    else
        fputs("no value", out);
}

static FILE *open_text(char **text, size_t *size)
{
    FILE *out = open_memstream(text, size);
    if (!out)
        abort();
    return out;
}

char *value_words_up_to(const json_t *json, size_t most_elements)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_text(&text, &length);
    struct gate_value value = value_from_json(json);
    if (value.type == GATE_BLOCK)
        put_block(out, &value, (size_t)json_integer_value(json_object_get(json, "size")), most_elements);
    else
        put_scalar(out, &value);
    value_free(&value);
    fclose(out);
    return text;
}

char *value_words(const json_t *json)
{
    return value_words_up_to(json, USUAL_ELEMENTS);
}

char *value_literal(const json_t *json)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_text(&text, &length);
    struct gate_value value = value_from_json(json);
    if (value.type == GATE_BLOCK) {
        fputc('(', out);
        put_elements(out, &value, element_count(&value), element_count(&value));
        fprintf(out, " as %s)", element_name(value.element));
    } else {
        put_scalar(out, &value);
    }
    value_free(&value);
    fclose(out);
    return text;
}

char *value_words_of(const struct gate_value *value)
{
    json_t *json = value->type == GATE_STRING ? json_stringn_nocheck(value->bytes, value->size) : NULL;
    if (!json)
        json = value_to_json(value, PREVIEW_BYTES);
    char *words = value_words(json);
    json_decref(json);
    return words;
}
