/* Counts the primes below a million with libparlens-flow. docs/flow-library.md explains it. */
#include <inttypes.h>
#include <parlens/flow.h>
#include <stdio.h>

enum {
    SLICES = 100,
    SLICE_LENGTH = 10000
};

enum declaration {
    FOUND, /* found[i] is the number of primes in slice i */
    TOTAL, /* total[i] is the number in all slices before i */
    DECLARATION_COUNT
};

enum kind {
    START,
    EACH_SLICE,
    COUNT,
    ADD,
    PRINT,
    KIND_COUNT
};

struct names {
    struct parlens_flow_name found;
    struct parlens_flow_name total;
};

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return number >= 2;
}

static void count(struct parlens_flow_context *context)
{
    const int32_t *slice = parlens_flow_arguments(context);
    int64_t found = 0;
    for (int number = *slice * SLICE_LENGTH; number < (*slice + 1) * SLICE_LENGTH; number++)
        found += is_prime(number);
    parlens_flow_set(context, 0, parlens_flow_int(found), 1);
}

static void add(struct parlens_flow_context *context)
{
    int64_t sum = 0;
    for (size_t i = 0; i < parlens_flow_input_count(context); i++)
        sum += parlens_flow_input(context, i).as.integer;
    parlens_flow_set(context, 0, parlens_flow_int(sum), 1);
}

static void print(struct parlens_flow_context *context)
{
    printf("%" PRId64 " primes\n", parlens_flow_input(context, 0).as.integer);
}

static void each_slice(struct parlens_flow_context *context)
{
    const struct names *names = parlens_flow_arguments(context);
    int32_t slice = parlens_flow_counter(context);
    int32_t next = slice + 1;
    struct parlens_flow_key found = {names->found, 1, &slice};
    struct parlens_flow_key terms[] = {found, {names->total, 1, &slice}};
    struct parlens_flow_key sum = {names->total, 1, &next};

    struct parlens_flow_task counting = {.kind = COUNT,
                                         .arguments = &slice,
                                         .argument_size = sizeof slice,
                                         .outputs = &found,
                                         .output_count = 1};
    struct parlens_flow_task adding = {
        .kind = ADD, .inputs = terms, .input_count = slice == 0 ? 1 : 2, .outputs = &sum, .output_count = 1};
    parlens_flow_spawn(context, &counting);
    parlens_flow_spawn(context, &adding);
}

static void start(struct parlens_flow_context *context)
{
    struct names names = {parlens_flow_declare(context, FOUND), parlens_flow_declare(context, TOTAL)};
    int32_t end = SLICES;
    struct parlens_flow_key result = {names.total, 1, &end};

    struct parlens_flow_task loop = {.kind = EACH_SLICE,
                                     .arguments = &names,
                                     .argument_size = sizeof names,
                                     .counter = 0,
                                     .last = SLICES - 1};
    struct parlens_flow_task printing = {.kind = PRINT, .inputs = &result, .input_count = 1};
    parlens_flow_spawn(context, &loop);
    parlens_flow_spawn(context, &printing);
}

#define HERE .source = {.file = __FILE__, .line = __LINE__}

static const struct parlens_flow_kind KINDS[] = {
    [START] = {.name = "start", .role = PARLENS_FLOW_CALL, .run = start, HERE},
    [EACH_SLICE] = {.role = PARLENS_FLOW_FOR, .run = each_slice, .counter_name = "slice", HERE},
    [COUNT] = {.name = "count", .role = PARLENS_FLOW_COMPUTE, .run = count, HERE},
    [ADD] = {.name = "add", .role = PARLENS_FLOW_COMPUTE, .run = add, HERE},
    [PRINT] = {.name = "print", .role = PARLENS_FLOW_COMPUTE, .run = print, HERE},
};

static const struct parlens_flow_declaration DECLARATIONS[] = {
    [FOUND] = {.name = "found", HERE},
    [TOTAL] = {.name = "total", HERE},
};

int main(void)
{
    struct parlens_flow_program program = {KINDS, KIND_COUNT, DECLARATIONS, DECLARATION_COUNT, 0};
    return parlens_flow_run(&program, &(struct parlens_flow_task){.kind = START});
}
