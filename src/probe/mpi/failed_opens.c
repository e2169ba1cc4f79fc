#include "probe/mpi/failed_opens.h"

#include "probe/mpi/handles.h"

static struct failed_open last;

static struct words on_one_line(const char *text)
{
    struct words line = words_of("%s", text ? text : "");
    for (char *at = strchr(line.text, '\n'); at; at = strchr(at, '\n'))
        *at = ' ';
    return line;
}

void failed_opens_add(struct call *call)
{
    const void *variable = call_pointer(call, ROLE_NEW_FILE);
    char error[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (!variable)
        return;
    REAL(Error_string)((int)call->result.word, error, &length);
    call_hold_tables(call);
    last = (struct failed_open){.mark = call_mark(call),
                                .name = on_one_line(call_pointer(call, ROLE_POINTER)),
                                .error = on_one_line(error),
                                .variable = (uintptr_t)variable,
                                .left_bits = handle_bits_at(HANDLE_FILE, variable, 0)};
    handles_epoch++;
}

void failed_opens_notice_success(const struct call *call)
{
    if (call_word(call, ROLE_NEW_FILE) == last.variable)
        last.variable = 0;
}

void failed_opens_notice_close(void)
{
    last.is_null_ambiguous = !last.first_user;
}

struct failed_open *failed_open_behind(uint64_t bits)
{
    if (!last.variable || bits != last.left_bits)
        return NULL;
    if (bits == HANDLE_BITS(MPI_FILE_NULL))
        return last.is_null_ambiguous ? NULL : &last;
    const struct handle *handle = handle_find(HANDLE_FILE, bits);
    return handle && handle->references > 0 ? NULL : &last;
}
