/* Buffers of every storage class, with datatypes that suit them unless a fault is chosen. */
#include <stddef.h>

#include "scenario.h"

enum {
    COUNT = 10,
    ROWS = 5000
};

struct particle {
    double position[3];
    int id;
    long cell;
};

struct grid {
    int size;
    float *cells;
};

struct domain {
    double step;
    long atoms;
    double low[3];
    int periodic[2 * 3];
    float *weights;
};

#define SHARE(data, type) MPI_Bcast(data, COUNT, type, 0, MPI_COMM_WORLD)

static float table[COUNT]; /* NEAR: static */
static double rows[ROWS][2];
long *global_ids;

static MPI_Datatype type_unless(const char *fault, MPI_Datatype right, MPI_Datatype wrong)
{
    return chosen(fault) ? wrong : right;
}

static __attribute__((noinline)) void share(void *data, int count, MPI_Datatype type)
{
    MPI_Bcast(data, count, type, 0, MPI_COMM_WORLD);
    REQUIRE(count > 0);
}

static __attribute__((noinline)) void use_variables(void)
{
    int counts[COUNT] = {0}; /* NEAR: stack sign */
    long total = 0;
    MPI_Datatype type = type_unless("stack", type_unless("sign", MPI_INT, MPI_UNSIGNED), MPI_FLOAT);
    MPI_Bcast(counts, COUNT, type, 0, MPI_COMM_WORLD); /* HERE: stack sign */
    type = type_unless("scalar", MPI_LONG, MPI_INT);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, type, MPI_SUM, MPI_COMM_WORLD); /* HERE: scalar */
    share(table, COUNT, type_unless("static", MPI_FLOAT, MPI_INT));        /* CALLER: static */
}

static __attribute__((noinline)) void use_grid(struct grid *grid)
{
    MPI_Datatype type = type_unless("member", MPI_FLOAT, MPI_INT);
    MPI_Bcast(grid->cells, grid->size, type, 0, MPI_COMM_WORLD); /* HERE: member */
    free(grid->cells);
}

static __attribute__((noinline)) void use_pointers(void)
{
    double *field = calloc(COUNT, sizeof *field);
    MPI_Datatype type = type_unless("pointer", MPI_DOUBLE, MPI_FLOAT);
    MPI_Bcast(&field[2], COUNT - 2, type, 0, MPI_COMM_WORLD);          /* HERE: pointer */
    share(field, COUNT, type_unless("wrapped", MPI_DOUBLE, MPI_LONG)); /* CALLER: wrapped */
    free(field);

    global_ids = calloc(COUNT, sizeof *global_ids);
    type = type_unless("global", MPI_LONG, MPI_INT);
    MPI_Bcast(global_ids, COUNT, type, 0, MPI_COMM_WORLD); /* HERE: global */

    struct grid *grid = malloc(sizeof *grid);
    *grid = (struct grid){COUNT, calloc(COUNT, sizeof(float))};
    use_grid(grid);
    free(grid);
}

static __attribute__((noinline)) void use_members(void)
{
    struct domain *domain = calloc(1, sizeof *domain);
    MPI_Datatype type = type_unless("heap-member", MPI_LONG, MPI_INT);
    MPI_Bcast(&domain->atoms, 1, type, 0, MPI_COMM_WORLD); /* HERE: heap-member */
    type = type_unless("heap-array", MPI_DOUBLE, MPI_FLOAT);
    MPI_Bcast(domain->low, 3, type, 0, MPI_COMM_WORLD); /* HERE: heap-array */
    free(domain);

    struct domain box = {0};
    MPI_Bcast(box.low, 3 + chosen("runs-on"), MPI_DOUBLE, 0, MPI_COMM_WORLD); /* HERE: runs-on */
    type = type_unless("address", MPI_AINT, MPI_DOUBLE);
    MPI_Bcast(&box.weights, 1, type, 0, MPI_COMM_WORLD); /* HERE: address */

    struct {
        int index;
        float value;
    } best = {0};
    if (chosen("pair"))
        MPI_Bcast(&best, 1, MPI_FLOAT_INT, 0, MPI_COMM_WORLD); /* HERE: pair */
}

static __attribute__((noinline)) void use_fresh_block(MPI_Datatype type)
{
    double *fresh = calloc(COUNT, sizeof *fresh);
    SHARE(fresh, type); /* HERE: macro */
    free(fresh);
}

static __attribute__((noinline)) void use_structures(void)
{
    struct particle particles[4] = {0};
    int lengths[] = {3, 1};
    MPI_Aint offsets[] = {0, offsetof(struct particle, id) - (chosen("offset") ? 2 : 0)};
    MPI_Datatype members[] = {MPI_DOUBLE, type_unless("field", MPI_INT, MPI_FLOAT)};
    MPI_Datatype type;
    MPI_Type_create_struct(2, lengths, offsets, members, &type); /* HERE: extent */
    if (!chosen("extent")) {
        MPI_Datatype tight = type;
        MPI_Type_create_resized(tight, 0, sizeof *particles, &type); /* HERE: field offset */
        MPI_Type_free(&tight);
    }
    MPI_Type_commit(&type);
    MPI_Bcast(particles, 4, type, 0, MPI_COMM_WORLD); /* HERE: extent field offset */
    MPI_Type_free(&type);
}

/* Only reads go astray here, and by little, so that the program survives its faults. */
static __attribute__((noinline)) void send_to_self(const void *data, int count, MPI_Datatype type)
{
    char sink[ROWS * sizeof(double)];
    MPI_Sendrecv(data, count, type, 0, TAG, sink, count, type, 0, TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    REQUIRE(count > 0);
}

static __attribute__((noinline)) void reach_far(void)
{
    int local[COUNT] = {0};
    send_to_self(local, COUNT + chosen("long"), MPI_INT); /* CALLER: long */
    for (int count = 1; count <= ROWS + chosen("growth"); count++) {
        static float series[ROWS];
        send_to_self(series, count, MPI_FLOAT); /* CALLER: growth */
    }
    for (int row = 0; row < ROWS + chosen("sweep"); row++)
        send_to_self(rows[row], 2, MPI_DOUBLE); /* CALLER: sweep */

    int *block = calloc(ROWS, sizeof *block);                    /* HERE: heap heap-sweep */
    send_to_self(block + 1, ROWS - 1 + chosen("heap"), MPI_INT); /* CALLER: heap */
    for (int row = 0; row < ROWS + chosen("heap-sweep"); row++)
        send_to_self(&block[row], 1, MPI_INT); /* CALLER: heap-sweep */
    free(block);
}

static __attribute__((noinline)) void read_past_edges(void)
{
    static double line[COUNT];
    double edge = 0;
    int last = COUNT - 1 + chosen("ghost");
    MPI_Allreduce(&line[last], &edge, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* HERE: ghost */

    int **matrix = calloc(2, sizeof *matrix);
    int sums[2] = {0};
    matrix[0] = calloc(1, sizeof **matrix);                                               /* HERE: rows */
    MPI_Allreduce(matrix[0], sums, 1 + chosen("rows"), MPI_INT, MPI_MAX, MPI_COMM_WORLD); /* HERE: rows */
    free(matrix[0]);
    free(matrix);
}

static __attribute__((noinline)) void gather(void)
{
    /* The allocator's rounding hides the overrun. */
    int *all = malloc((size_t)(ranks - chosen("gather")) * sizeof *all); /* HERE: gather */
    int counts[] = {1, 1};
    int offsets[] = {0, 1};
    MPI_Allgatherv(&rank, 1, MPI_INT, all, counts, offsets, MPI_INT, MPI_COMM_WORLD); /* HERE: gather */
    free(all);
}

static __attribute__((noinline)) void smash_stack(void)
{
    static int many[ROWS];
    int few[2] = {0};
    int count = chosen("smash") ? COUNT * COUNT : 2;
    if (rank == 0)
        MPI_Send(many, count, MPI_INT, 1, TAG, MPI_COMM_WORLD);
    else
        MPI_Recv(few, count, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: smash */
}

/* These faults also look like an overlap of buffers, and like a disagreement between the ranks. */
static __attribute__((noinline)) void mislead(void)
{
    int single[1] = {0};
    int all[COUNT] = {0};
    int *result = chosen("adjacent") ? single : all;
    int own = rank;
    MPI_Allgather(&own, 1, MPI_INT, result, 1, MPI_INT, MPI_COMM_WORLD); /* HERE: adjacent */

    int sample = 0;
    MPI_Datatype type = type_unless("both-ends", MPI_INT, MPI_FLOAT);
    if (rank == 0)
        MPI_Send(all, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* HERE: both-ends */
    else
        MPI_Recv(&sample, 1, type, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: both-ends */
}

static __attribute__((noinline)) void expose_local(MPI_Win *window)
{
    int local[COUNT * COUNT] = {0};
    MPI_Win_create(local, sizeof local, 1, MPI_INFO_NULL, MPI_COMM_WORLD, window); /* HERE: returned */
    if (!chosen("returned"))
        MPI_Win_free(window);
}

static __attribute__((noinline)) void use_windows(void)
{
    MPI_Win window;
    char *memory = malloc(COUNT); /* HERE: window */
    MPI_Aint size = COUNT + chosen("window");
    MPI_Win_create(memory, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window); /* HERE: window freed */
    if (chosen("freed")) {
        free(memory); /* HERE: freed */
        memory = NULL;
    }
    MPI_Win_free(&window); /* HERE: freed */
    free(memory);
    expose_local(&window);
    if (chosen("returned"))
        MPI_Win_free(&window); /* HERE: returned */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    use_variables();
    use_pointers();
    use_members();
    use_fresh_block(type_unless("macro", MPI_DOUBLE, MPI_LONG));
    use_structures();
    reach_far();
    read_past_edges();
    gather();
    smash_stack();
    mislead();
    use_windows();
    MPI_Finalize();
    return 0;
}
