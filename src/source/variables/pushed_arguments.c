#include "source/variables/pushed_arguments.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    WORD = 8,
    CALL_ALIGNMENT = 16,
    REGISTER_RSP = 7,
    MAX_ROWS = 128
};

struct row {
    Dwarf_Addr start;
    int64_t frame_size;
    int64_t saved_bytes; /* the return address and the caller's registers */
};

static int64_t saved_bytes_of(Dwarf_Frame *frame)
{
    static const int PRESERVED[] = {3, 6, 12, 13, 14, 15};
    int64_t bytes = WORD;
    for (size_t i = 0; i < COUNT_OF(PRESERVED); i++) {
        Dwarf_Op room[3];
        Dwarf_Op *operations = NULL;
        size_t count = 0;
        if (dwarf_frame_register(frame, PRESERVED[i], room, &operations, &count) == 0 && count > 0)
            bytes += WORD;
    }
    return bytes;
}

static bool read_row(Dwarf_CFI *table, Dwarf_Addr address, struct row *row)
{
    Dwarf_Frame *frame = NULL;
    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0)
        return false;
    Dwarf_Op *rule = NULL;
    size_t count = 0;
    bool is_read = dwarf_frame_info(frame, &row->start, NULL, NULL) >= 0 &&
                   dwarf_frame_cfa(frame, &rule, &count) == 0 && count == 1 && rule->atom == DW_OP_bregx &&
                   rule->number == REGISTER_RSP;
    row->frame_size = is_read ? (int64_t)rule->number2 : 0;
    row->saved_bytes = saved_bytes_of(frame);
    free(frame);
    return is_read;
}

int64_t pushed_argument_bytes(Dwarf_CFI *table, Dwarf_Addr address)
{
    struct row at_call;
    if (!read_row(table, address, &at_call))
        return PUSHES_UNKNOWN;
    /* Goes back over the pushes. The frame at rest is aligned, and holds more than what the prologue saved.
     */
    struct row row = at_call;
    struct row before;
    for (int i = 0; i < MAX_ROWS && read_row(table, row.start - 1, &before); i++) {
        int64_t step = row.frame_size - before.frame_size;
        if ((step != 0 && step != WORD) || before.frame_size <= at_call.saved_bytes)
            break;
        row = before;
    }
    int64_t at_rest = row.frame_size / CALL_ALIGNMENT * CALL_ALIGNMENT;
    return at_call.frame_size - at_rest;
}
