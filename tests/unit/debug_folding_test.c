/* The folding of the guests' items, and the packing of answers on their way to the root. */
#include "base/text.h"
#include "debug/hub/envelope.h"
#include "debug/hub/folding.h"
#include "debug/language/rank_ranges.h"
#include "support/testing.h"
#include "tree/packing.h"

enum {
    ROUNDS = 150,
    MOST_RANKS = 24,
    ITEM_KINDS = 12,
    ERROR_ONE_IN = 6,
    MOST_LEFT_OUT = 3,
    LONG_LIST = 4000,
    MOST_BYTES_OF_A_REPEAT = 64
};

struct sample {
    int ranks;
    bool has[MOST_RANKS][ITEM_KINDS];
    json_int_t total; /* of items, with those that the guests left out */
    json_t *answers;  /* one for each rank */
};

/* The order of an object's members must not matter. */
static json_t *item_of_kind(int kind)
{
    return random_below(2) ? json_pack("{sis[s]}", "kind", kind, "words", "é")
                           : json_pack("{s[s]si}", "words", "é", "kind", kind);
}

static struct sample random_sample(const json_t *limit)
{
    struct sample sample = {.ranks = 1 + random_below(MOST_RANKS), .answers = json_array()};
    for (int rank = 0; rank < sample.ranks; rank++) {
        json_t *items = json_array();
        bool fails = random_below(ERROR_ONE_IN) == 0;
        for (int tries = fails ? 0 : random_below(ITEM_KINDS); tries > 0; tries--) {
            int kind = random_below(ITEM_KINDS);
            if (!sample.has[rank][kind])
                json_array_append_new(items, item_of_kind(kind));
            sample.has[rank][kind] = true;
        }
        int more = random_below(MOST_LEFT_OUT);
        sample.total += (json_int_t)json_array_size(items) + more;
        json_t *reply = json_pack("{sosiss*}", "items", items, "more", more, "error", fails ? "no" : NULL);
        json_array_append_new(sample.answers, folding_of_reply(rank, reply, limit));
        json_decref(reply);
    }
    return sample;
}

/* As a tree of any shape would. */
static json_t *fold_in_random_order(const json_t *answers)
{
    json_t *rest = json_deep_copy(answers);
    json_array_append_new(rest, json_object());
    while (json_array_size(rest) > 1) {
        size_t place = (size_t)random_below((int)json_array_size(rest));
        json_t *answer = json_incref(json_array_get(rest, place));
        json_array_remove(rest, place);
        fold_equal_items(json_array_get(rest, (size_t)random_below((int)json_array_size(rest))), answer);
        json_decref(answer);
    }
    json_t *folded = json_incref(json_array_get(rest, 0));
    json_decref(rest);
    return folded;
}

/* Returns how many items it accounts for. No rank may be said to have an item that it has not. */
static json_int_t check_items(const struct sample *sample, const json_t *folded)
{
    json_int_t total = json_integer_value(json_object_get(folded, "more"));
    bool is_listed[ITEM_KINDS] = {0};
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry) {
        json_int_t kind = json_integer_value(json_object_get(json_object_get(entry, "item"), "kind"));
        const json_t *ranks = json_object_get(entry, "ranks");
        assert_false(is_listed[kind]);
        is_listed[kind] = true;
        for (int rank = 0; rank < MOST_RANKS; rank++)
            assert_true(!ranks_have(ranks, rank) || sample->has[rank][kind]);
        total += (json_int_t)ranks_count(ranks);
    }
    return total;
}

static void the_order_of_folding_does_not_matter(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample = random_sample(NULL);
        json_t *at_once = folding_of_all(sample.answers);
        json_t *by_tree = fold_in_random_order(sample.answers);
        assert_true(json_equal(at_once, by_tree));
        assert_int_equal(check_items(&sample, by_tree), sample.total);
        assert_int_equal(ranks_count(json_object_get(by_tree, "answered")), sample.ranks);
        assert_in_range(json_array_size(json_object_get(by_tree, "errors")), 0, 1);
        json_decref(by_tree);
        json_decref(at_once);
        json_decref(sample.answers);
    }
}

static void what_is_past_the_limit_is_counted(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        json_t *limit = json_integer(random_below(ITEM_KINDS));
        struct sample sample = random_sample(limit);
        json_t *folded = fold_in_random_order(sample.answers);
        assert_in_range(json_array_size(json_object_get(folded, "items")), 0, json_integer_value(limit));
        assert_int_equal(check_items(&sample, folded), sample.total);
        json_decref(folded);
        json_decref(sample.answers);
        json_decref(limit);
    }
}

static const struct question *no_question(const char *name)
{
    (void)name;
    return NULL;
}

static void damaged_answers_leave_a_sound_one_whole(void **state)
{
    (void)state;
    static const char SOUND[] =
        "{\"question\":\"guests\",\"guests\":[[1,1]],\"answer\":{\"answered\":[[1,1]],"
        "\"items\":[{\"ranks\":[[1,1]],\"item\":2}],\"more\":0,\"errors\":[]}}";
    static const char LETTERS[] = "{}[]\":,-019e \xff";
    random_seed(3);
    for (int round = 0; round < ROUNDS * ITEM_KINDS; round++) {
        uint8_t **answers = NULL;
        arrput(answers, bytes_copy(text_cursor(SOUND)));
        arrput(answers, bytes_copy(text_cursor(SOUND)));
        answers[1][random_below(sizeof SOUND - 1)] = (uint8_t)LETTERS[random_below(sizeof LETTERS)];
        uint8_t *sealed = envelope_fold_sealed(answers, no_question);
        json_t *folded = envelope_read(bytes_cursor(sealed));
        size_t place = 0;
        json_t *entry = NULL;
        bool is_there = false;
        json_array_foreach (json_object_get(json_object_get(folded, "answer"), "items"), place, entry)
            is_there |= json_integer_value(json_object_get(entry, "item")) == 2 &&
                        ranks_have(json_object_get(entry, "ranks"), 1);
        assert_true(is_there);
        json_decref(folded);
        arrfree(sealed);
        bytes_free_all(&answers);
    }
}

/* Returns its size when packed. */
static size_t pass_answer(struct packing *sender, struct packing *receiver, uint64_t id, const char *text)
{
    struct message sent = {
        .kind = MESSAGE_ANSWER, .lane = TREE_LANE_QUESTIONS, .id = id, .body = text_cursor(text)};
    uint8_t *packed = packing_pack(sender, &sent);
    size_t size = arrlenu(packed);
    struct message taken;
    assert_false(packing_unpack(receiver, (struct cursor){packed, packed + size - 1}, &taken));
    assert_true(packing_unpack(receiver, bytes_cursor(packed), &taken));
    assert_int_equal(taken.id, id);
    assert_int_equal(taken.body.end - taken.body.at, strlen(text));
    assert_memory_equal(taken.body.at, text, strlen(text));
    arrfree(packed);
    return size;
}

static void a_list_of_ranks_is_paid_for_once(void **state)
{
    (void)state;
    random_seed(4);
    char *list = NULL;
    for (int i = 0, rank = 0; i < LONG_LIST; i++, rank += 2 + random_below(MOST_RANKS))
        text_append(&list, "[%d,%d],", rank, rank);
    char *other_answer = text_format("item:%s answered:%s", list, list);
    struct packing sender = {0};
    struct packing receiver = {0};
    assert_true(pass_answer(&sender, &receiver, 1, list) > LONG_LIST);
    assert_in_range(pass_answer(&sender, &receiver, 2, other_answer), 1, 2 * MOST_BYTES_OF_A_REPEAT);
    assert_in_range(pass_answer(&sender, &receiver, 3, list), 1, MOST_BYTES_OF_A_REPEAT);
    packing_free(&sender);
    packing_free(&receiver);
    free(other_answer);
    free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_folding_does_not_matter),
        cmocka_unit_test(what_is_past_the_limit_is_counted),
        cmocka_unit_test(damaged_answers_leave_a_sound_one_whole),
        cmocka_unit_test(a_list_of_ranks_is_paid_for_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
