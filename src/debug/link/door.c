#include "debug/link/door.h"

#include <dirent.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "debug/link/call.h"
#include "debug/link/packet.h"

enum {
    LOOK_EVERY_MS = 250,
    FAREWELL_MS = 3000,
    MOST_CLIENTS = 16
};

struct visitor {
    client_id id;
    struct call *call;
    bool is_announced;
};

struct door {
    char *run_folder;
    struct visitor *visitors; /* a vector */
    client_id last_id;
    size_t turn; /* whose news comes first */
    uint64_t next_look_ms;
};

struct door *door_create(const char *run_folder)
{
    struct door *door = NEW(struct door);
    door->run_folder = path_absolute(run_folder);
    return door;
}

void door_destroy(struct door *door)
{
    if (!door)
        return;
    uint64_t deadline_ms = clock_milliseconds() + FAREWELL_MS;
    FOR_EACH (visitor, door->visitors)
        call_destroy(visitor->call, deadline_ms);
    arrfree(door->visitors);
    free(door->run_folder);
    free(door);
}

static void add_visitor(struct door *door, struct call *call)
{
    struct visitor visitor = {.id = ++door->last_id, .call = call};
    arrput(door->visitors, visitor);
}

int door_dial(struct door *door, const char *contact_path, struct error *err)
{
    struct calling_card card;
    if (calling_card_load(&card, contact_path, err) < 0)
        return -1;
    bool is_local = calling_card_is_local(&card);
    struct call *call = call_create(&card, door->run_folder);
    calling_card_free(&card);
    enum call_state state = CALL_RINGING;
    while ((state = call_advance(call)) == CALL_RINGING)
        sleep_milliseconds(1);
    if (state == CALL_ANSWERED) {
        add_visitor(door, call);
        return 0;
    }
    call_destroy(call, 0);
    return fail(err, "the debugger that wrote %s does not answer; start `parlens debug --listen` again%s",
                contact_path, is_local ? "" : ", on a host that this one can reach by TCP");
}

void door_list_descriptors(struct door *door, int **descriptors)
{
    FOR_EACH (visitor, door->visitors)
        call_list_descriptors(visitor->call, descriptors);
}

static void accept_invitation(struct door *door, const char *name)
{
    char *path = text_format("%s/%s", door->run_folder, name);
    struct calling_card card;
    struct error ignored;
    if (calling_card_load(&card, path, &ignored) == 0 && unlink(path) == 0)
        add_visitor(door, call_create(&card, door->run_folder));
    calling_card_free(&card);
    free(path);
}

/* Opening the folder anew makes an NFS client ask the server what is in it. */
static void look_for_invitations(struct door *door)
{
    uint64_t now_ms = clock_milliseconds();
    if (now_ms < door->next_look_ms)
        return;
    door->next_look_ms = now_ms + LOOK_EVERY_MS;
    DIR *listing = opendir(door->run_folder);
    if (!listing)
        return;
    for (const struct dirent *entry; arrlen(door->visitors) < MOST_CLIENTS && (entry = readdir(listing));) {
        if (text_starts_with(entry->d_name, INVITATION_PREFIX))
            accept_invitation(door, entry->d_name);
    }
    closedir(listing);
}

/* A visitor who has left loses its call. */
static bool take_news_of(struct visitor *visitor, struct door_news *news)
{
    *news = (struct door_news){.client = visitor->id};
    enum call_state state = call_advance(visitor->call);
    if (state == CALL_OVER) {
        call_destroy(visitor->call, 0);
        visitor->call = NULL;
        news->kind = CLIENT_WENT;
        return visitor->is_announced;
    }
    if (state == CALL_ANSWERED && !visitor->is_announced) {
        visitor->is_announced = true;
        news->kind = CLIENT_CAME;
        return true;
    }
    news->kind = CLIENT_ASKS;
    news->request = call_take_request(visitor->call);
    return news->request != NULL;
}

bool door_take_news(struct door *door, struct door_news *news)
{
    look_for_invitations(door);
    for (size_t left = arrlenu(door->visitors); left > 0; left--) {
        size_t place = door->turn % arrlenu(door->visitors);
        bool has_news = take_news_of(&door->visitors[place], news);
        door->turn = door->visitors[place].call ? place + 1 : place;
        if (!door->visitors[place].call)
            arrdel(door->visitors, place);
        if (has_news)
            return true;
    }
    return false;
}

bool door_send(struct door *door, client_id client, json_t *packet, bool may_be_dropped)
{
    char *text = door->visitors ? packet_to_text(packet) : NULL;
    json_decref(packet);
    bool is_sent = true;
    FOR_EACH (visitor, door->visitors) {
        if (visitor->is_announced && (client == ALL_CLIENTS || client == visitor->id))
            is_sent &= call_send(visitor->call, text, may_be_dropped);
    }
    free(text);
    return is_sent;
}
