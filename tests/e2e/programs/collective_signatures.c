/* Collectives on 3 ranks, in which the last rank's counts or datatypes may disagree with the others'. */
#include "scenario.h"

enum {
    RANKS = 3,
    COUNT = 4,
    ROOM = 1024
};

static _Alignas(double) char sent[ROOM];
static _Alignas(double) char received[ROOM];
static const int PLACES[RANKS] = {0, 2 * COUNT, 4 * COUNT};

static bool strays(const char *fault)
{
    return chosen(fault) && rank == RANKS - 1;
}

static MPI_Datatype type_for(const char *fault)
{
    return strays(fault) ? MPI_FLOAT : MPI_INT;
}

static void use_even_blocks(MPI_Comm world)
{
    MPI_Request request;
    MPI_Bcast(sent, COUNT, type_for("bcast"), 0, world);                      /* HERE: bcast */
    MPI_Bcast(sent, COUNT - strays("bcast-count"), MPI_INT, 0, world);        /* HERE: bcast-count */
    MPI_Reduce(sent, received, COUNT, type_for("reduce"), MPI_MAX, 0, world); /* HERE: reduce */
    MPI_Allreduce(sent, received, COUNT + strays("allreduce"), MPI_INT, MPI_MAX, world); /* HERE: allreduce */
    MPI_Gather(                                                                          /* HERE: gather */
               sent, COUNT - strays("gather"), MPI_INT, received, COUNT, MPI_INT, 0, world);
    MPI_Scatter(sent, COUNT, MPI_INT, received, COUNT, type_for("scatter"), 1, world); /* HERE: scatter */
    MPI_Allgather(                                                                     /* HERE: in-place */
                  MPI_IN_PLACE, -1, MPI_DOUBLE, received, COUNT, type_for("in-place"), world);
    MPI_Ialltoall(/* HERE: ialltoall */
                  sent, COUNT, type_for("ialltoall"), received, COUNT / 2, MPI_2INT, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* Only the root's receive arguments count. */
    MPI_Gather(sent, COUNT, MPI_INT, received, rank == 0 ? COUNT : 1, rank == 0 ? MPI_INT : MPI_DOUBLE, 0,
               world);
}

static void use_varied_blocks(MPI_Comm world)
{
    const int by_sender[RANKS] = {1, 0, COUNT};
    int own = by_sender[rank];
    MPI_Gatherv(/* HERE: gatherv */
                sent, own - strays("gatherv"), MPI_INT, received, by_sender, PLACES, MPI_INT, 0, world);
    /* The root waits for data that the member has no reason to send. */
    MPI_Gatherv(/* HERE: silent-member */
                sent, strays("silent-member") ? 0 : own, MPI_INT, received, by_sender, PLACES, MPI_INT, 0,
                world);
    MPI_Scatterv(/* HERE: scatterv */
                 sent, by_sender, PLACES, MPI_INT, received, own, type_for("scatterv"), 0, world);
    MPI_Allgatherv(/* HERE: allgatherv */
                   sent, own, type_for("allgatherv"), received, by_sender, PLACES, MPI_INT, world);
    const int to_each[RANKS] = {own + strays("alltoallv"), own, own};
    MPI_Alltoallv(/* HERE: alltoallv */
                  sent, to_each, PLACES, MPI_INT, received, by_sender, PLACES, MPI_INT, world);
    MPI_Reduce_scatter(/* HERE: reduce-scatter */
                       sent, received, by_sender, type_for("reduce-scatter"), MPI_MAX, world);

    const int ones[RANKS] = {1, 1, 1};
    const MPI_Datatype by_receiver[RANKS] = {type_for("alltoallw"), MPI_DOUBLE, MPI_SHORT};
    MPI_Datatype mine = rank == 0 ? MPI_INT : by_receiver[rank];
    const MPI_Datatype from_each[RANKS] = {mine, mine, mine};
    MPI_Alltoallw(/* HERE: alltoallw */
                  sent, ones, PLACES, by_receiver, received, ones, PLACES, from_each, world);
}

static void use_neighbours(void)
{
    MPI_Comm ring;
    int is_periodic = !strays("periods");
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){RANKS}, &is_periodic, 0, &ring); /* HERE: periods */
    const int down_and_up[] = {1, COUNT - strays("neighbours")};
    const int from_below_and_above[] = {COUNT, 1};
    if (!chosen("periods"))
        MPI_Neighbor_alltoallv(sent, down_and_up, PLACES, MPI_INT, received, /* HERE: neighbours */
                               from_below_and_above, PLACES, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void use_graph(void)
{
    const int weight = 1;
    int next = (rank + 1) % RANKS;
    int previous = strays("lone-edge") ? next : (rank + RANKS - 1) % RANKS;
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &weight, 1, /* HERE: lone-edge */
                                   &next, &weight, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, ring); /* HERE: lone-edge */
    MPI_Comm_free(&ring);
}

static void use_two_groups(void)
{
    MPI_Comm group;
    MPI_Comm both;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == 0, TAG, &both);
    /* Each direction has its own signature. */
    if (rank == 0)
        MPI_Allgather(sent, 1, MPI_DOUBLE, received, COUNT, MPI_INT, both); /* HERE: groups */
    else
        MPI_Allgather(sent, COUNT, type_for("groups"), received, 1, MPI_DOUBLE, both); /* HERE: groups */
    MPI_Comm_free(&both);
    MPI_Comm_free(&group);
}

static void use_file(void)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "sizes", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_set_size(file, ROOM + strays("file-size")); /* HERE: file-size */
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    use_even_blocks(MPI_COMM_WORLD);
    use_varied_blocks(MPI_COMM_WORLD);
    use_neighbours();
    use_graph();
    use_two_groups();
    use_file();
    return MPI_Finalize();
}
