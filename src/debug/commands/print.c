/* `print`: the values of an expression. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/data.h"
#include "debug/inspection/evaluation.h"
#include "debug/inspection/formats.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/language/expression.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_ROWS = 100,
    MOST_ELEMENTS = 200,
    MOST_BYTES = MOST_ELEMENTS * sizeof(double)
};

struct printing {
    struct invocation *invocation;
    struct expression *expression;
    json_t *rows;
};

/* A block that is printed by its name alone is shown in the user's format. */
static int apply_formats(const struct printing *printing, struct error *err)
{
    struct session *session = printing->invocation->session;
    const struct pattern *name = expression_sole_name(printing->expression);
    if (!name || !json_object_get(json_array_get(printing->rows, 0), "datum") ||
        json_array_size(session_formats(session)) == 0)
        return 0;
    json_t *request = inquiry_request("data", name, MOST_ROWS);
    json_object_update_new(request, json_pack("{sssi}", "state", "valued", "bytes", MOST_BYTES));
    request_formats(session, request);
    json_t *found = data_find(session, request, printing->invocation->ranks, err);
    const json_t *data = json_object_get(found, "data");
    size_t place = 0;
    json_t *row = NULL;
    json_array_foreach (printing->rows, place, row) {
        const json_t *datum = json_array_get(data, place);
        if (text_equal(member_text(datum, "title"), member_text(row, "name")))
            json_object_set(row, "formatted", json_object_get(datum, "formatted"));
    }
    json_decref(found);
    return found ? 0 : -1;
}

/* What stands before the value: "x[3] = ", "x[3]: ", "ranks 0-3: " or nothing. */
static char *heading_of(const struct printing *printing, const json_t *row)
{
    const struct pattern *const *names = expression_names(printing->expression);
    const char *name = member_text(row, "name");
    char *ranks = ranks_words(json_object_get(row, "ranks"));
    bool is_datum = json_object_get(row, "datum") != NULL;
    const char *sign = expression_sole_name(printing->expression) ? " = " : ": ";
    char *heading = NULL;
    if (arrlen(names) == 0)
        heading = text_copy("");
    else if (!is_datum)
        heading = text_format("%s%s%s: ", ranks, *name ? ", in " : "", name);
    else if (session_model(printing->invocation->session) == FOR_MPI)
        heading = text_format("%s: %s%s", ranks, name, sign);
    else if (expression_sole_name(printing->expression) || json_array_size(printing->rows) > 1)
        heading = text_format("%s%s", name, sign);
    free(ranks);
    return heading ? heading : text_copy("");
}

static void tell_row(const struct printing *printing, json_t *row)
{
    struct invocation *invocation = printing->invocation;
    size_t most_elements = json_array_size(printing->rows) == 1 ? MOST_ELEMENTS : LISTED_ELEMENTS;
    char *heading = heading_of(printing, row);
    char *words = json_object_get(row, "value") ? shown_value_words(row, most_elements)
                                                : text_format("<%s>", member_text(row, "problem"));
    text_append(&invocation->text, "%s%s\n", heading, words);
    const char *name = json_object_get(row, "datum") ? member_text(row, "name") : invocation->words;
    json_array_append_new(json_object_get(invocation->data, "values"),
                          json_pack("{sOsosO?so}", "ranks", json_object_get(row, "ranks"), "name",
                                    json_of_text(name), "value", json_object_get(row, "value"), "text",
                                    json_taking_text(words)));
    free(heading);
}

static bool is_untyped_block(const json_t *row)
{
    const json_t *value = json_object_get(row, "value");
    return json_object_get(value, "size") && !json_object_get(value, "element") &&
           !json_object_get(row, "formatted");
}

static int tell_rows(const struct printing *printing, json_int_t more, struct error *err)
{
    struct invocation *invocation = printing->invocation;
    size_t count = json_array_size(printing->rows);
    size_t problems = 0;
    for (size_t i = 0; i < count; i++)
        problems += !json_object_get(json_array_get(printing->rows, i), "value");
    if (problems == count)
        return fail(err, "%s", member_text(json_array_get(printing->rows, 0), "problem"));
    if (apply_formats(printing, err) < 0)
        return -1;
    json_object_update_new(invocation->data, json_pack("{s[]sI}", "values", "more", more));
    for (size_t i = 0; i < count; i++)
        tell_row(printing, json_array_get(printing->rows, i));
    if (more > 0)
        text_append(&invocation->text, "and %lld more\n", (long long)more);
    if (is_untyped_block(json_array_get(printing->rows, 0)))
        text_append(&invocation->text, "To see the elements, name their type: `print %s as double`.\n",
                    invocation->words);
    return 0;
}

static int run(struct invocation *invocation, struct error *err)
{
    char *text = position_expand(invocation, invocation->words, err);
    struct evaluation_wish wish = {
        .ranks = invocation->ranks, .most_rows = MOST_ROWS, .most_bytes = MOST_BYTES};
    struct expression *expression = text ? expression_parse(text, err) : NULL;
    json_t *result = expression ? evaluate_in_job(invocation->session, text, wish, err) : NULL;
    struct printing printing = {invocation, expression, json_object_get(result, "rows")};
    int status = result ? tell_rows(&printing, member_number(result, "more"), err) : -1;
    json_decref(result);
    expression_destroy(expression);
    free(text);
    return status;
}

const struct debug_command PRINT_DEBUG_COMMAND = {
    .name = "print",
    .usage = "EXPRESSION",
    .summary = "show the value of an expression, or a block as a typed array",
    .details = "A name is a variable of the fragment or call at which a rank stands (see `locals`), a data "
               "fragment,\n"
               "or a channel, which stands for its latest message. A slice is cut where the block is.\n"
               "  print x[3] + $N\n"
               "  print u[i] as double[100..109]\n"
               "  print max(u[*] as double)\n"
               "  print payload[0..3] on 2\n"
               "  print 0->1:7\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run};
