#include "probe/mpi/guard/instruction.h"

#include <string.h>

/* The numbers are those of the opcode tables in Intel's manual, volume 2, appendix A. */
// NOLINTBEGIN(readability-magic-numbers)

enum opcode_map {
    MAP_PLAIN,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
};

struct opcode {
    enum opcode_map map;
    uint8_t code;
    bool has_scalar_prefix; /* F2 or F3 */
};

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static struct opcode decode(const uint8_t *code)
{
    bool has_scalar_prefix = false;
    for (; is_among(*code, "\x26\x2E\x36\x3E\x64\x65\x66\x67\xF0\xF2\xF3") || (*code & 0xF0) == 0x40; code++)
        has_scalar_prefix |= *code == 0xF2 || *code == 0xF3;
    switch (*code) {
    case 0xC5: /* the short VEX */
        return (struct opcode){MAP_0F, code[2], code[1] & 2};
    case 0xC4: /* the long VEX */
        return (struct opcode){code[1] & 0x1F, code[3], code[2] & 2};
    case 0x62: /* EVEX */
        return (struct opcode){code[1] & 7, code[4], code[2] & 2};
    case 0x0F:
        if (code[1] == 0x38 || code[1] == 0x3A)
            return (struct opcode){code[1] == 0x38 ? MAP_0F38 : MAP_0F3A, code[2], has_scalar_prefix};
        return (struct opcode){MAP_0F, code[1], has_scalar_prefix};
    default:
        return (struct opcode){MAP_PLAIN, *code, has_scalar_prefix};
    }
}

bool instruction_may_load_vector(const uint8_t *code)
{
    struct opcode opcode = decode(code);
    bool is_integer = (opcode.code & 0xF0) == 0x40 || (opcode.code >= 0xA3 && opcode.code <= 0xC1);
    bool is_scalar_fused = opcode.code >= 0x99 && opcode.code <= 0xBF && (opcode.code & 9) == 9;
    switch (opcode.map) {
    case MAP_PLAIN:
        return false;
    case MAP_0F:
        if (opcode.has_scalar_prefix)
            return is_among(opcode.code, "\x16\x5B\x6F\x70\x7C\x7D\xD0\xE6\xF0");
        /* Half a vector counts too: gcc fills lanes that way which it then throws away. */
        return !is_integer && !is_among(opcode.code, "\x2E\x2F\x6E\xC4");
    case MAP_0F38:
        return !is_scalar_fused && !is_among(opcode.code, "\x18\x19\x58\x59");
    case MAP_0F3A:
        return !is_among(opcode.code, "\x0A\x0B\x20\x21\x22");
    default:
        return true;
    }
}
// NOLINTEND(readability-magic-numbers)
