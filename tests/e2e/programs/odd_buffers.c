/* Buffers that look wrong to a careless check, and are not. */
#include <complex.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>

#include "scenario.h"

#define APART static __attribute__((noinline)) void
#define WORLD MPI_COMM_WORLD

enum {
    COUNT = 12,
    CELLS = 128 * 1024
};

enum colour {
    RED,
    GREEN
};

struct header {
    int length;
    int tag;
};

APART use_other_views(void)
{
    double complex waves[COUNT] = {0};
    double pairs[2 * COUNT] = {0};
    enum colour colour = GREEN;
    bool flag = true;
    int64_t wide = 0;
    int matrix[3][4] = {0};
    struct header header = {0};
    MPI_Bcast(waves, 2 * COUNT, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(pairs, COUNT, MPI_C_DOUBLE_COMPLEX, 0, WORLD);
    MPI_Bcast(pairs, sizeof pairs, MPI_CHAR, 0, WORLD);
    MPI_Bcast(pairs, COUNT + 1, MPI_BYTE, 0, WORLD);
    MPI_Bcast(&colour, 1, MPI_INT, 0, WORLD);
    MPI_Bcast(&flag, 1, MPI_C_BOOL, 0, WORLD);
    MPI_Bcast(&wide, 1, MPI_LONG_LONG, 0, WORLD);
    MPI_Bcast(matrix[1], 2 * 4, MPI_INT, 0, WORLD);
    MPI_Bcast(&header.length, 2, MPI_INT, 0, WORLD);
}

APART use_untyped_storage(void)
{
    _Alignas(double) char bytes[COUNT * sizeof(double)] = {0};
    union {
        int whole[2];
        double real;
    } either = {0};
    struct {
        double value;
        int index;
    } best = {0};
    MPI_Bcast(bytes, COUNT, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(&either, 1, MPI_DOUBLE, 0, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
}

APART use_as_scratch(void *scratch)
{
    MPI_Bcast((int *)scratch, COUNT, MPI_INT, 0, WORLD);
}

static void *part_of(double *pool, size_t start)
{
    return pool + start;
}

APART use_pools(void)
{
    double *pool = calloc(2 * (size_t)COUNT, sizeof *pool);
    int *indexes = (int *)(pool + COUNT);
    MPI_Bcast(indexes, COUNT, MPI_INT, 0, WORLD);
    MPI_Bcast((float *)pool, COUNT, MPI_FLOAT, 0, WORLD);
    use_as_scratch(pool);
    MPI_Bcast(part_of(pool, 0), COUNT, MPI_INT, 0, WORLD);
    MPI_Bcast(part_of(pool, 1), COUNT, MPI_INT, 0, WORLD);
    free(pool);

    struct header *message = calloc(1, sizeof *message + COUNT * sizeof(double));
    MPI_Bcast(message + 1, COUNT, MPI_DOUBLE, 0, WORLD);
    free(message);
}

#define SHARE_AS_INTS(data, count) MPI_Bcast((int *)(data), count, MPI_INT, 0, WORLD)

typedef int *int_pointer;

APART use_casts(void)
{
    double *work = calloc(COUNT, sizeof *work);
    MPI_Bcast((int_pointer)work, COUNT, MPI_INT, 0, WORLD);
    MPI_Bcast((int *const)work, COUNT, MPI_INT, 0, WORLD);
    MPI_Bcast((int *)(void *)work, COUNT, MPI_INT, 0, WORLD);
    SHARE_AS_INTS(work, COUNT);
    free(work);
}

APART use_arena(void)
{
    static double arena[2 * COUNT];
    void *first = part_of(arena, 0);
    int *second = part_of(arena, COUNT);
    MPI_Bcast(first, COUNT, MPI_INT, 0, WORLD);
    MPI_Bcast(second, COUNT, MPI_INT, 0, WORLD);
}

APART use_payloads(void)
{
    struct header *message = calloc(1, sizeof *message + COUNT * sizeof(double));
    MPI_Bcast(&message[1], COUNT, MPI_DOUBLE, 0, WORLD);
    free(message);

    int *head = calloc(2 * (size_t)COUNT + 2, sizeof *head);
    void *body = head + 2;
    head[0] = COUNT;
    MPI_Bcast(body, head[0], MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(head + 2, head[0], MPI_DOUBLE, 0, WORLD);
    free(head);
}

APART use_long_records(void)
{
    struct record {
        struct header header;
        double values[1];
    };
    struct record *records = calloc(2, sizeof(struct header) + COUNT * sizeof(double));
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){2, COUNT}, (MPI_Aint[]){0, sizeof(struct header)},
                           (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(records, 2, type, 0, WORLD);
    MPI_Type_free(&type);
    free(records);
}

/* Whichever way the compiler orders them, one of the two follows the other. */
APART use_adjacent_arrays(void)
{
    static double rows[4][4];
    static double others[4][4];
    double *spare = others[0];
    for (int i = 0; i <= 4; i++)
        MPI_Bcast(i < 4 ? rows[i] : spare, 4, MPI_DOUBLE, 0, WORLD);
    MPI_Allreduce(rows[1], spare, 4, MPI_DOUBLE, MPI_SUM, WORLD);
    spare = rows[0];
    for (int i = 0; i <= 4; i++)
        MPI_Bcast(i < 4 ? others[i] : spare, 4, MPI_DOUBLE, 0, WORLD);
    MPI_Allreduce(others[1], spare, 4, MPI_DOUBLE, MPI_SUM, WORLD);

    MPI_Aint places[2];
    MPI_Get_address(rows, &places[0]);
    MPI_Get_address(others, &places[1]);
    for (int from = 0; from < 2; from++) {
        MPI_Datatype type;
        MPI_Type_create_hvector(2, 4 * 4, places[1 - from] - places[from], MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(from ? others : rows, 1, type, 0, WORLD);
        MPI_Type_free(&type);
    }
}

APART use_resized_blocks(void)
{
    char *text = calloc(1, 1);
    MPI_Bcast(text, (int)malloc_usable_size(text), MPI_CHAR, 0, WORLD);
    free(text);
    int *list = NULL;
    for (int count = 1; count < LARGE; count *= 3) {
        int *longer = count % 4 == 1 ? realloc(list, (size_t)count * sizeof *list)
                                     : reallocarray(list, (size_t)count, sizeof *list);
        REQUIRE(longer != NULL);
        list = longer;
        MPI_Bcast(list, count, MPI_INT, 0, WORLD);
    }
    free(list);
}

APART use_separate_variables(void)
{
    static float low;
    double high = 0;
    int *steps = calloc(1, sizeof *steps);
    int lengths[] = {1, 1, 1};
    MPI_Datatype members[] = {MPI_DOUBLE, MPI_FLOAT, MPI_INT};
    MPI_Aint offsets[3];
    MPI_Get_address(&high, &offsets[0]);
    MPI_Get_address(&low, &offsets[1]);
    MPI_Get_address(steps, &offsets[2]);
    for (int is_relative = 0; is_relative <= 1; is_relative++) {
        MPI_Datatype type;
        for (int i = 2; is_relative && i >= 0; i--)
            offsets[i] -= offsets[0];
        MPI_Type_create_struct(3, lengths, offsets, members, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(is_relative ? (void *)&high : MPI_BOTTOM, 1, type, 0, WORLD);
        MPI_Type_free(&type);
    }
    free(steps);
}

APART share_slots(int length)
{
    double later[COUNT];
    {
        MPI_Bcast((int[4 *COUNT]){0}, 4 * COUNT, MPI_INT, 0, WORLD);
    }
    if (rank == 0) {
        int small[COUNT] = {0};
        MPI_Bcast(small, COUNT, MPI_INT, 0, MPI_COMM_SELF);
    } else {
        float large[4 * COUNT] = {0};
        MPI_Bcast(large, 4 * COUNT, MPI_FLOAT, 0, MPI_COMM_SELF);
    }
    MPI_Bcast(later, COUNT, MPI_DOUBLE, 0, WORLD);
    long variable[length];
    MPI_Bcast(variable, length, MPI_LONG, 0, WORLD);
}

APART share_slot_with_literal(void)
{
    int later;
    double sum = 0;
    {
        MPI_Allreduce(&(double){rank}, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    MPI_Comm_size(WORLD, &later);
}

APART use_neighbours(void)
{
    static int first[4];
    static int second[4];
    static int third[4];
    int *lists[] = {first, second, third, third, second, first};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        for (int i = 0; i < 4; i++)
            MPI_Bcast(&lists[list][list < 3 ? i : 3 - i], 1, MPI_INT, 0, WORLD);
    }
}

/* Arguments beyond the sixth are pushed, which moves the stack pointer away from the variables. */
APART push_arguments(void)
{
    int own[2] = {0};
    float weight = 0;
    double sums[2] = {0};
    int all[4] = {0};
    MPI_Gather(own, 2, MPI_INT, all, 2, MPI_INT, 0, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 1, MPI_DOUBLE, sums, 1, MPI_DOUBLE, WORLD);
    MPI_Sendrecv_replace(&weight, 1, MPI_FLOAT, 0, TAG, 0, TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Bcast(sums, 2, MPI_DOUBLE, 0, WORLD);
}

APART sweep_far(void)
{
    static int cells[CELLS];
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        MPI_Bcast(&cells[i], 1, MPI_INT, 0, MPI_COMM_SELF);
}

static void *churn(void *unused)
{
    for (size_t size = 1; size < LARGE / COUNT; size++)
        free(realloc(malloc(size % UNUSED_TAG + 1), size));
    return unused;
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    find_rank();
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, churn, NULL) == 0);
    use_other_views();
    use_untyped_storage();
    use_pools();
    use_casts();
    use_arena();
    use_payloads();
    use_long_records();
    use_adjacent_arrays();
    use_resized_blocks();
    use_separate_variables();
    share_slots(ranks + COUNT);
    share_slot_with_literal();
    use_neighbours();
    push_arguments();
    sweep_far();
    pthread_join(thread, NULL);
    MPI_Finalize();
    return 0;
}
