/* Makes objects of several kinds, and frees all but those that the choice names. */
#include "faults.h"

enum {
    STEPS = 50
};

static MPI_Datatype make_row(void)
{
    MPI_Datatype row;
    MPI_Type_contiguous(2, MPI_INT, &row); /* HERE: each-step some-steps */
    return row;
}

/* The line that makes them has two callers. */
static void step(void)
{
    for (int i = 0; i < STEPS; i++) {
        MPI_Datatype first = make_row();
        MPI_Datatype second = make_row(); /* CALLER: some-steps */
        if (!chosen("each-step"))
            MPI_Type_free(&first);
        if (!chosen("each-step") && !chosen("some-steps"))
            MPI_Type_free(&second);
    }
}

/* A library may give the same handle both times. */
static void ask_for_groups(void)
{
    MPI_Group first;
    MPI_Group second;
    MPI_Comm_group(WORLD, &first);
    MPI_Comm_group(WORLD, &second); /* HERE: group */
    MPI_Group_free(&first);
    if (!chosen("group"))
        MPI_Group_free(&second);
}

static int free_attached(MPI_Comm comm, int key, void *attached, void *state)
{
    (void)comm, (void)key, (void)state;
    return chosen("comms") ? MPI_SUCCESS : MPI_Comm_free(attached);
}

/* As libraries do, it leaves one communicator for MPI_Finalize to free. */
static void make_comms(void)
{
    static MPI_Comm attached;
    MPI_Comm half;
    int key;
    MPI_Comm_dup(WORLD, &attached); /* HERE: comms */
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_attached, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &attached);
    MPI_Comm_split(WORLD, rank, 0, &half); /* HERE: comms */
    if (!chosen("comms"))
        MPI_Comm_free(&half);
}

static void open_file(void)
{
    MPI_File file;
    MPI_Info hints;
    MPI_Info_create(&hints); /* HERE: info */
    int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY;
    MPI_File_open(WORLD, "leaks.data", mode, hints, &file); /* HERE: file */
    if (!chosen("info"))
        MPI_Info_free(&hints);
    if (!chosen("file"))
        MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    step();
    ask_for_groups();
    make_comms();
    open_file();
    return MPI_Finalize();
}
