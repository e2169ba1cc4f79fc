/* Calls on files return their errors, and this program ignores them, unless it has chosen to handle them. */
#include "faults.h"

static const char NAME[] = "arguments.data";
static int value;

static void create(void)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | UNLESS("mode", MPI_MODE_WRONLY, 0);
    if (MPI_File_open(WORLD, NAME, mode, MPI_INFO_NULL, &file) != MPI_SUCCESS) /* HERE: mode */
        return;
    MPI_File_write_all_begin(file, &value, 1, MPI_INT); /* HERE: split */
    if (chosen("split"))
        MPI_File_write_all(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE); /* HERE: split */
    MPI_File_write_all_end(file, &value, MPI_STATUS_IGNORE);
    MPI_File_write_all(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void read_back(void)
{
    MPI_File file;
    int result = MPI_File_open(WORLD, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &file); /* HERE: read-only */
    if (result != MPI_SUCCESS)
        return;
    MPI_File_seek(file, -1, MPI_SEEK_END);
    MPI_File_read_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    if (chosen("read-only") || chosen("handled"))
        MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE); /* HERE: read-only */
    MPI_File_close(&file);
}

static void open_missing(const char *name, int mode)
{
    MPI_File file;
    int result = MPI_File_open(WORLD, name, mode, MPI_INFO_NULL, &file); /* HERE: missing no-folder blind */
    if (result != MPI_SUCCESS && !chosen("missing") && !chosen("no-folder") && !chosen("blind"))
        return;
    MPI_File_set_atomicity(file, true); /* HERE: missing no-folder */
    MPI_File_sync(file);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (chosen("handled"))
        MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    create();
    read_back();
    if (!chosen("no-folder"))
        open_missing("missing.data", UNLESS("blind", MPI_MODE_RDWR, MPI_MODE_CREATE));
    if (!chosen("missing") && !chosen("blind"))
        open_missing("missing/arguments.data", MPI_MODE_CREATE | MPI_MODE_WRONLY);
    return MPI_Finalize();
}
