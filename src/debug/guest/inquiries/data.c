/* The operation "data" lists the DATUMs of a selection, and counts them by state, less the copies. An entry
 * has "holds" if the value is on this rank. These are optional: "state"    only those in that state; "valued"
 * stands for those that this rank holds "bytes"    how much of a block is told "formats"  [{"pattern",
 * "format"}...]: by the last that fits, a block's entry has "formatted" too, which is as
 * language/print_format.h gives it */
#include "base/text.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/print_format.h"
#include "debug/language/value.h"

enum {
    /* One rank may have a record of a datum, a copy of it, and the memory that it was destroyed. */
    MOST_ENTRIES_OF_A_DATUM = 3
};

struct user_format {
    struct pattern *pattern;
    struct print_format *format;
};

struct data_inquiry {
    struct guest *guest;
    const char *state;
    size_t most_bytes;
    struct user_format *formats; /* a vector */
    struct listing listing;
    int64_t counts[GATE_GONE + 1];
};

static const char *const STATES[] = {
    [GATE_AWAITED] = "awaited", [GATE_STORED] = "stored", [GATE_COPIED] = "copied", [GATE_GONE] = "gone"};

static int read_formats(struct data_inquiry *inquiry, const json_t *formats, struct error *err)
{
    for (size_t i = 0; i < json_array_size(formats); i++) {
        const char *pattern = NULL;
        const char *format = NULL;
        if (json_unpack(json_array_get(formats, i), "{ssss}", "pattern", &pattern, "format", &format) < 0)
            return fail(err, "a format needs a pattern and its text");
        struct user_format read = {pattern_parse(pattern, err), print_format_parse(format, err)};
        arrput(inquiry->formats, read);
        if (!read.pattern || !read.format)
            return -1;
    }
    return 0;
}

static void add_formatted(const struct data_inquiry *inquiry, const struct gate_datum *datum, json_t *entry)
{
    for (ptrdiff_t i = arrlen(inquiry->formats) - 1; i >= 0; i--) {
        const struct user_format *candidate = &inquiry->formats[i];
        if (datum_fits(inquiry->guest, candidate->pattern, datum)) {
            json_object_set_new(entry, "formatted",
                                print_format_apply(candidate->format, &datum->value, inquiry->most_bytes));
            return;
        }
    }
}

static bool is_in_state(const struct data_inquiry *inquiry, const struct gate_datum *datum)
{
    const char *state = inquiry->state;
    if (text_equal(state, "valued"))
        return datum_is_here(inquiry->guest, datum);
    return !state || text_equal(state, STATES[datum->presence]);
}

static void consider(void *context, const struct gate_datum *datum)
{
    struct data_inquiry *inquiry = context;
    inquiry->counts[datum->presence]++;
    if (!is_in_state(inquiry, datum))
        return;
    listing_start_key(&inquiry->listing);
    listing_extend_key_by_datum(&inquiry->listing, datum);
    if (!listing_wants(&inquiry->listing))
        return;
    json_t *entry = describe_datum(inquiry->guest, datum, inquiry->most_bytes);
    if (datum_is_here(inquiry->guest, datum)) {
        json_object_set_new(entry, "holds", json_true());
        if (datum->value.type == GATE_BLOCK)
            add_formatted(inquiry, datum, entry);
    }
    listing_add(&inquiry->listing, entry);
}

static void list_data(struct data_inquiry *inquiry, const struct selection *selection, const json_t *request,
                      struct guest_answer *answer)
{
    json_int_t bytes = json_integer_value(json_object_get(request, "bytes"));
    inquiry->most_bytes = bytes > 0 ? (size_t)bytes : PREVIEW_BYTES;
    inquiry->state = json_string_value(json_object_get(request, "state"));
    inquiry->listing = listing_begin(request);
    inquiry->listing.most *= MOST_ENTRIES_OF_A_DATUM;
    selection_visit_data(selection, consider, inquiry);
    for (enum gate_presence presence = GATE_AWAITED; presence <= GATE_GONE; presence++) {
        if (presence != GATE_COPIED && inquiry->counts[presence] > 0)
            tally_add(inquiry->listing.tally, STATES[presence], inquiry->counts[presence]);
    }
    listing_end(&inquiry->listing, answer);
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    struct data_inquiry inquiry = {.guest = guest};
    int status = read_formats(&inquiry, json_object_get(request, "formats"), err);
    if (status == 0)
        list_data(&inquiry, &selection, request, answer);
    FOR_EACH (format, inquiry.formats) {
        pattern_destroy(format->pattern);
        print_format_destroy(format->format);
    }
    arrfree(inquiry.formats);
    selection_free(&selection);
    return status;
}

const struct guest_operation DATA_OPERATION = {"data", perform};
