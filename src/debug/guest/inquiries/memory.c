/* The operation "memory" tells the use of memory, of data only by those that fit the "pattern". Its one entry
 * is this rank's USE with its "host". The tally has the same under "total", and under "nodes" by host. Under
 * "kinds" it has the first three counts for each kind of data, by its number. A USE has:
 *   "fragments"   values whose home is here
 *   "copies"      values that are here away from their home
 *   "bytes"       of all values that are here
 *   "unfinished"  computations
 *   "graph"       bytes of the runtime's records
 *   "resident"    bytes of the process; an MPI rank has only this and the next
 *   "processes"   1 */
#include <limits.h>
#include <unistd.h>

#include "base/proc.h"
#include "base/text.h"
#include "debug/guest/describe.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/value.h"

enum {
    STATM_BYTES = 256,
    DECIMAL = 10
};

struct use {
    json_int_t fragments;
    json_int_t copies;
    json_int_t bytes;
};

static void count_datum(void *by_kind, const struct gate_datum *datum)
{
    struct use *use = (struct use *)by_kind + datum->kind;
    use->fragments += datum->presence == GATE_STORED;
    use->copies += datum->presence == GATE_COPIED;
    if (value_is_number(&datum->value))
        use->bytes += sizeof(int64_t);
    else if (datum->value.bytes)
        use->bytes += (json_int_t)datum->value.size;
}

static enum gate_verdict count_computation(void *count, const struct gate_computation *computation)
{
    (void)computation;
    ++*(json_int_t *)count;
    return GATE_GO_ON;
}

static json_int_t resident_bytes(void)
{
    char sizes[STATM_BYTES];
    const char *second = proc_read(getpid(), "statm", sizes, sizeof sizes) > 0 ? strchr(sizes, ' ') : NULL;
    return second ? strtoll(second, NULL, DECIMAL) * sysconf(_SC_PAGESIZE) : 0;
}

static json_t *describe_use(struct use use)
{
    return json_pack("{sIsIsI}", "fragments", use.fragments, "copies", use.copies, "bytes", use.bytes);
}

/* Adds the use of each kind to `kinds`, and returns that of all. */
static struct use count_data(const struct selection *selection, json_t *kinds)
{
    size_t kind_count = guest_gate(selection->guest)->data_kind_count;
    struct use *by_kind = allocate(kind_count + 1, sizeof *by_kind);
    selection_visit_data(selection, count_datum, by_kind);
    struct use total = {0};
    for (size_t i = 0; i < kind_count; i++) {
        if (by_kind[i].fragments + by_kind[i].copies == 0)
            continue;
        total.fragments += by_kind[i].fragments;
        total.copies += by_kind[i].copies;
        total.bytes += by_kind[i].bytes;
        char *number = text_format("%zu", i);
        json_object_set_new(kinds, number, describe_use(by_kind[i]));
        free(number);
    }
    free(by_kind);
    return total;
}

static json_t *measure(const struct selection *selection, json_t *kinds)
{
    struct gate *gate = guest_gate(selection->guest);
    json_t *use = json_object();
    if (gate->model == GATE_MODEL_DATAFLOW) {
        json_object_update_new(use, describe_use(count_data(selection, kinds)));
        json_int_t unfinished = 0;
        visit_unfinished(selection->guest, count_computation, &unfinished);
        tally_add(use, "unfinished", unfinished);
        tally_add(use, "graph", (int64_t)gate->services->activity(gate).graph_bytes);
    }
    tally_add(use, "resident", resident_bytes());
    tally_add(use, "processes", 1);
    return use;
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    json_t *kinds = json_object();
    json_t *use = measure(&selection, kinds);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    char *printable_host = text_printable(host);

    struct listing listing = listing_begin(request);
    json_object_update_new(listing.tally, json_pack("{sos{so}so}", "total", json_copy(use), "nodes",
                                                    printable_host, json_copy(use), "kinds", kinds));
    put_text(use, "host", printable_host);
    /* The ranks that use most come first. */
    listing_extend_key(&listing, -json_integer_value(json_object_get(use, "bytes")));
    listing_extend_key(&listing, -json_integer_value(json_object_get(use, "resident")));
    listing_extend_key(&listing, guest_gate(guest)->rank);
    listing_add(&listing, use);
    listing_end(&listing, answer);
    free(printable_host);
    selection_free(&selection);
    return 0;
}

const struct guest_operation MEMORY_OPERATION = {"memory", perform};
