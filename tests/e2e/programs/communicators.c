/* Three ranks make communicators in every way, and use each one. */
#include "scenario.h"

static MPI_Comm made;

static void use_and_free(int members)
{
    int count = 1;
    if (made == MPI_COMM_NULL)
        return;
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, made);
    REQUIRE(count == members);
    MPI_Comm_free(&made);
}

static void duplicates(void)
{
    MPI_Request request;
    stray_if("dup");
    MPI_Comm_dup(MPI_COMM_WORLD, &made); /* WAITS: dup */
    use_and_free(3);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &made);
    use_and_free(3);
    stray_if("idup");
    MPI_Comm_idup(MPI_COMM_WORLD, &made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* WAITS: idup */
    stray_if("after-idup");
    MPI_Barrier(made); /* WAITS: after-idup */
    use_and_free(3);
}

static void splits(void)
{
    stray_if("split");
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &made); /* WAITS: split */
    /* Each part may make calls of its own. */
    if (rank % 2 == 0)
        MPI_Barrier(made);
    use_and_free(rank % 2 ? 1 : 2);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &made);
    use_and_free(3);
}

/* World ranks 2 and 1 are ranks 0 and 1 here. */
static void renumbered(void)
{
    MPI_Status status;
    int value = 0;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &made);
    if (rank == 1)
        MPI_Send(&value, 1, MPI_INT, 0, TAG, made); /* NEAR: renumbered */
    if (rank == 2)
        MPI_Recv(&value, 1, MPI_INT, 1, tag_unless("renumbered"), made, &status); /* HERE: renumbered */
    use_and_free(2);
}

static void from_groups(void)
{
    int last = 2;
    MPI_Group world;
    MPI_Group pair;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_excl(world, 1, &last, &pair);
    stray_if("create");
    MPI_Comm_create(MPI_COMM_WORLD, pair, &made); /* WAITS: create */
    use_and_free(2);
    /* Only the members call this one, and they may do so again with the same tag. */
    for (int i = 0; i < 2 && rank != last; i++) {
        stray_if("create-group");
        MPI_Comm_create_group(MPI_COMM_WORLD, pair, TAG, &made); /* WAITS: create-group */
        use_and_free(2);
    }
    MPI_Group_free(&pair);
    MPI_Group_free(&world);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    duplicates();
    splits();
    renumbered();
    from_groups();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
