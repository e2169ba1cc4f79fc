#include "debug/hub/desk.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/descriptors.h"
#include "base/text.h"
#include "debug/hub/desk_guest.h"
#include "debug/hub/folding.h"
#include "debug/hub/patience.h"
#include "debug/hub/summoning.h"
#include "debug/language/rank_ranges.h"

enum {
    HELLO_PATIENCE_MS = 30 * 1000,
    /* The length of a wait while a request is still being sent. */
    PUSH_EVERY_MS = 1
};

struct desk {
    struct agent *agent;
    struct desk_owner owner;
    int listener; /* -1 unless it is open */
    bool lacks_descriptors;
    struct desk_guest **guests; /* a vector */
    json_t *orders;             /* NULL before the first */
    json_t *silent;
};

struct desk *desk_create(struct agent *agent, struct desk_owner owner)
{
    struct desk *desk = NEW(struct desk);
    *desk = (struct desk){.agent = agent, .owner = owner, .listener = -1};
    return desk;
}

int desk_open(struct desk *desk, struct error *err)
{
    if (desk->listener < 0)
        desk->listener = summoning_begin(desk->agent->rings, err);
    return desk->listener < 0 ? -1 : 0;
}

void desk_close(struct desk *desk)
{
    if (desk->listener >= 0)
        summoning_end(desk->agent->rings, desk->listener);
    desk->listener = -1;
    FOR_EACH (guest, desk->guests)
        desk_guest_destroy(*guest);
    arrfree(desk->guests);
}

void desk_destroy(struct desk *desk)
{
    desk_close(desk);
    json_decref(desk->orders);
    json_decref(desk->silent);
    free(desk);
}

struct agent *desk_agent(const struct desk *desk)
{
    return desk->agent;
}

void desk_list_descriptors(const struct desk *desk, int **descriptors)
{
    if (desk->listener >= 0 && !desk->lacks_descriptors)
        arrput(*descriptors, desk->listener);
    FOR_EACH (guest, desk->guests) {
        if (!(*guest)->line.is_broken)
            arrput(*descriptors, (*guest)->line.socket);
    }
}

static void accept_guests(struct desk *desk)
{
    for (int socket = 0; (socket = accept4(desk->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;)
        arrput(desk->guests, desk_guest_create(socket, &desk->owner));
    desk->lacks_descriptors = errno == EMFILE || errno == ENFILE;
}

static bool says_the_same(const struct desk_guest *one, const struct desk_guest *other, const char *key)
{
    return json_equal(json_object_get(one->hello, key), json_object_get(other->hello, key));
}

/* A script may start several jobs at once. The first is the one that is debugged. */
static bool is_of_another_job(const struct desk *desk, const struct desk_guest *newcomer)
{
    FOR_EACH (each, desk->guests) {
        const struct desk_guest *guest = *each;
        if (guest->stage >= GUEST_ADMITTED && !guest->line.is_broken &&
            (guest->rank == newcomer->rank || !says_the_same(guest, newcomer, "ranks") ||
             !says_the_same(guest, newcomer, "model")))
            return true;
    }
    return false;
}

static void serve_guest(struct desk *desk, struct desk_guest *guest)
{
    desk_guest_serve(guest);
    if (guest->stage == GUEST_UNNAMED && clock_milliseconds() - guest->heard_ms > HELLO_PATIENCE_MS)
        guest->line.is_broken = true;
    if (guest->stage == GUEST_NAMED && desk->orders) {
        guest->line.is_broken |= is_of_another_job(desk, guest);
        guest->stage = GUEST_ADMITTED;
        guest->lacks_orders = true;
    }
    if (guest->lacks_orders && !guest->owes_reply && !guest->line.is_broken) {
        desk_guest_request(guest, desk->orders);
        guest->lacks_orders = false;
    }
}

/* It removes no guest, so that a list of them stays good. */
static void serve_guests(struct desk *desk)
{
    if (desk->listener >= 0)
        accept_guests(desk);
    FOR_EACH (guest, desk->guests)
        serve_guest(desk, *guest);
}

static void drop_broken_guests(struct desk *desk)
{
    for (ptrdiff_t i = arrlen(desk->guests) - 1; i >= 0; i--) {
        if (desk->guests[i]->line.is_broken) {
            desk_guest_destroy(desk->guests[i]);
            arrdel(desk->guests, i);
        }
    }
}

void desk_serve(struct desk *desk)
{
    serve_guests(desk);
    drop_broken_guests(desk);
}

/* A guest may have much to tell before it replies, so only its silence counts, up to a point. */
static bool is_worth_waiting_for(struct desk_guest *guest, uint64_t start_ms)
{
    if (!guest->owes_reply || guest->line.is_broken)
        return false;
    uint64_t now_ms = clock_milliseconds();
    guest->is_late |=
        now_ms - guest->heard_ms > GUEST_SILENCE_PATIENCE_MS || now_ms - start_ms > GUEST_REPLY_PATIENCE_MS;
    return !guest->is_late;
}

static void await_replies(struct desk *desk, struct desk_guest *const *guests)
{
    uint64_t start_ms = clock_milliseconds();
    for (uint64_t tended_ms = start_ms;; serve_guests(desk)) {
        bool waits = false;
        bool pushes = false;
        FOR_EACH (guest, guests) {
            waits |= is_worth_waiting_for(*guest, start_ms);
            pushes |= (*guest)->line.unsent != NULL;
        }
        if (!waits)
            return;
        if (clock_milliseconds() - tended_ms >= TEND_EVERY_MS) {
            if (!desk->owner.tend(desk->owner.context))
                return;
            tended_ms = clock_milliseconds();
        }
        int *descriptors = NULL;
        desk_list_descriptors(desk, &descriptors);
        await_descriptors(descriptors, pushes ? PUSH_EVERY_MS : TEND_EVERY_MS);
        arrfree(descriptors);
    }
}

/* A vector. */
static struct desk_guest **guests_among(const struct desk *desk, const json_t *ranks)
{
    struct desk_guest **guests = NULL;
    FOR_EACH (guest, desk->guests) {
        if ((*guest)->stage >= GUEST_ADMITTED && ranks_have(ranks, (*guest)->rank))
            arrput(guests, *guest);
    }
    return guests;
}

/* Takes the vector. */
static void end_round(struct desk *desk, struct desk_guest **guests)
{
    FOR_EACH (guest, guests) {
        if ((*guest)->is_late && !(*guest)->line.is_broken)
            add_rank_to(&desk->silent, (*guest)->rank);
    }
    arrfree(guests);
    drop_broken_guests(desk);
}

void desk_give_orders(struct desk *desk, json_t *orders)
{
    json_decref(desk->orders);
    desk->orders = json_incref(orders);
    FOR_EACH (guest, desk->guests)
        (*guest)->lacks_orders = (*guest)->stage >= GUEST_ADMITTED;
    serve_guests(desk);
    struct desk_guest **guests = guests_among(desk, NULL);
    await_replies(desk, guests);
    end_round(desk, guests);
}

json_t *desk_ask_guests(struct desk *desk, const json_t *operation, const json_t *ranks)
{
    serve_guests(desk);
    struct desk_guest **guests = guests_among(desk, ranks);
    /* Some may just be taking their orders. */
    await_replies(desk, guests);
    struct desk_guest **asked = NULL;
    FOR_EACH (guest, guests) {
        if (!(*guest)->owes_reply && !(*guest)->line.is_broken) {
            desk_guest_request(*guest, operation);
            arrput(asked, *guest);
        }
    }
    await_replies(desk, asked);
    json_t *answers = json_array();
    const json_t *limit = json_object_get(operation, "limit");
    FOR_EACH (guest, asked) {
        if ((*guest)->reply)
            json_array_append_new(answers, folding_of_reply((*guest)->rank, (*guest)->reply, limit));
        json_decref((*guest)->reply);
        (*guest)->reply = NULL;
    }
    json_t *folded = folding_of_all(answers);
    json_decref(answers);
    arrfree(asked);
    end_round(desk, guests);
    return folded;
}

json_t *desk_ranks(const struct desk *desk)
{
    json_t *ranks = json_array();
    FOR_EACH (guest, desk->guests) {
        if ((*guest)->stage == GUEST_PRESENT)
            add_rank_to(&ranks, (*guest)->rank);
    }
    return ranks;
}

json_t *desk_take_silent_ranks(struct desk *desk)
{
    json_t *silent = desk->silent ? desk->silent : json_array();
    desk->silent = NULL;
    return silent;
}
