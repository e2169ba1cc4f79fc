/* Access modes, views and the order of split collectives. */
#include "probe/mpi/checks/arguments/rules.h"

bool check_file_open(struct call *call, const struct sides *sides)
{
    (void)sides;
    int mode = call_int(call, ROLE_ACCESS_MODE);
    int directions = __builtin_popcount((unsigned)mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR));
    if (directions != 1)
        return reject(call, "pass exactly one of them; to read and write, that is MPI_MODE_RDWR.",
                      "amode = %d, which holds %s of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR",
                      mode, directions ? "more than one" : "none");
    if ((mode & MPI_MODE_RDONLY) && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)))
        return reject(call, "drop that flag, or open the file for writing.",
                      "amode = %d, which joins MPI_MODE_RDONLY with %s", mode,
                      mode & MPI_MODE_CREATE ? "MPI_MODE_CREATE" : "MPI_MODE_EXCL");
    if ((mode & MPI_MODE_RDWR) && (mode & MPI_MODE_SEQUENTIAL))
        return reject(call, "open a sequential file either for reading or for writing.",
                      "amode = %d, which joins MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL", mode);
    return true;
}

static __attribute__((cold)) bool reject_mode(struct call *call, const struct handle *file, const char *mode,
                                              const char *fix)
{
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT,
                                  .places = {{.note = NULL}, {file->made_at, "opened here"}},
                                  .fix = fix};
    return reject_as(call, violation, "a file that was opened with %s", mode);
}

static bool has_items(const struct call *call, const struct side *side)
{
    return side->has_data && side_count(call, side, 0) > 0;
}

static bool check_mode(struct call *call, const struct sides *sides, const struct handle *file)
{
    int mode = file->file.access_mode;
    bool writes = has_items(call, &sides->side[SIDE_SEND]) || call_has(call, ROLE_FILE_SIZE);
    bool reads = has_items(call, &sides->side[SIDE_RECEIVE]);
    bool jumps = call_has(call, ROLE_SEEK_OFFSET) || (call_has(call, ROLE_FILE_OFFSET) && (reads || writes));
    if (writes && (mode & MPI_MODE_RDONLY))
        return reject_mode(call, file, "MPI_MODE_RDONLY", "open it with MPI_MODE_RDWR or MPI_MODE_WRONLY.");
    if (reads && (mode & MPI_MODE_WRONLY))
        return reject_mode(call, file, "MPI_MODE_WRONLY", "open it with MPI_MODE_RDWR or MPI_MODE_RDONLY.");
    if (jumps && (mode & MPI_MODE_SEQUENTIAL))
        return reject_mode(call, file, "MPI_MODE_SEQUENTIAL",
                           "drop that flag, or use only the _shared and _ordered calls.");
    return true;
}

/* The length of the name that the two calls of a split collective share. */
static size_t stem_length(const char *name, const char *ending)
{
    return (size_t)(strstr(name, ending) - name);
}

static bool ends_split(const char *name, const char *begun_by)
{
    size_t length = stem_length(begun_by, "_begin");
    return stem_length(name, "_end") == length && strncmp(name, begun_by, length) == 0;
}

static bool check_split_order(struct call *call, const struct file_facts *file)
{
    const struct mpi_function *function = call->function;
    const char *begun_by = file->split_begun_by;
    if (!begun_by)
        return function->split_step != SPLIT_END ||
               reject(call,
                      words_of("call %.*s_begin first, and end it once.",
                               (int)stem_length(function->info.name, "_end"), function->info.name)
                          .text,
                      "a file on which no split collective has begun");
    bool is_collective_access = function->info.kind == KIND_COLLECTIVE && function->buffer_count > 0;
    bool is_out_of_order = function->split_step == SPLIT_END
                               ? !ends_split(function->info.name, begun_by)
                               : is_collective_access || call_is(call, TRAIT_FREES);
    if (!is_out_of_order)
        return true;
    struct words fix =
        words_of("end it first, with %.*s_end.", (int)stem_length(begun_by, "_begin"), begun_by);
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT,
                                  .places = {{.note = NULL}, {file->split_begun_at, "begun here"}},
                                  .fix = fix.text};
    return reject_as(call, violation, "a file on which %s has not been ended", begun_by);
}

bool check_file_use(struct call *call, const struct sides *sides)
{
    struct handle *file = call_live_handle(call, HANDLE_FILE, FIELD_FILE);
    if (!file || file->file.is_misused)
        return true;
    /* What follows on this file, such as the end of a split collective that never began, is a consequence. */
    file->file.is_misused = !check_mode(call, sides, file) || !check_split_order(call, &file->file);
    return !file->file.is_misused;
}

bool check_view(struct call *call, const struct sides *sides)
{
    (void)sides;
    int64_t start = (int64_t)call_word(call, ROLE_VIEW_START);
    if ((start != MPI_DISPLACEMENT_CURRENT && !check_not_negative(call, ROLE_VIEW_START, WHOLE, start)) ||
        !check_datatype(call, ROLE_ELEMENT_DATATYPE, WHOLE, true) ||
        !check_datatype(call, ROLE_FILE_DATATYPE, WHOLE, true))
        return false;
    const struct handle *element = call_live_handle(call, HANDLE_DATATYPE, ROLE_ELEMENT_DATATYPE);
    const struct handle *tile = call_live_handle(call, HANDLE_DATATYPE, ROLE_FILE_DATATYPE);
    if (!element || !tile || !element->map || !tile->map || element->map->size == 0)
        return true;
    return tile->map->size % element->map->size == 0 ||
           reject(call, "build filetype from copies of etype.",
                  "a filetype of %" PRId64 " bytes, which is no whole number of etypes of %" PRId64,
                  tile->map->size, element->map->size);
}

bool check_seek(struct call *call, const struct sides *sides)
{
    (void)sides;
    int whence = call_int(call, ROLE_WHENCE);
    if (whence == MPI_SEEK_SET)
        return check_not_negative(call, ROLE_SEEK_OFFSET, WHOLE, (int64_t)call_word(call, ROLE_SEEK_OFFSET));
    return whence == MPI_SEEK_CUR || whence == MPI_SEEK_END ||
           reject(call, "pass MPI's own constant: those of stdio.h have other values.",
                  "whence = %d, which is none of MPI_SEEK_SET, MPI_SEEK_CUR and MPI_SEEK_END", whence);
}
