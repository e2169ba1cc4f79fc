/* Clients come, ask and go. */
#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "debug/session/completion.h"
#include "debug/session/dispatch.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

enum {
    PROTOCOL_VERSION = 1,
    /* So that a client that never stops asking cannot keep the rings from being drained. */
    MOST_NEWS_IN_A_TURN = 16
};

static void append_unreachable_ranks(char **text, struct debug_job *job)
{
    json_t *ranks = job_unreachable_ranks(job);
    char *words = json_array_size(ranks) > 0 ? job_silence_words(job, ranks) : NULL;
    text_append(text, "%s", words ? words : "");
    free(words);
    json_decref(ranks);
}

void clients_greet(struct session *session)
{
    FOR_EACH (client, session->clients) {
        if (client->is_greeted)
            continue;
        client->is_greeted = true;
        char *text = job_summary(session);
        append_unreachable_ranks(&text, session->job);
        json_t *data = json_pack("{s:i, s:s, s:i, s:s, s:o}", "protocol", PROTOCOL_VERSION, "model",
                                 model_word(session_model(session)), "ranks", job_size(session->job), "state",
                                 state_word(session->state), "run",
                                 json_taking_text(path_absolute(session->facilities->folder->path)));
        json_t *hello =
            json_pack("{s:s, s:I, s:s, s:o, s:o}", "type", "event", "id", ++session->last_event_id, "code",
                      "hello", "text", json_taking_text(text), "data", data);
        door_send(session->door, client->id, hello, false);
    }
}

static void welcome(struct session *session, client_id id)
{
    arrput(session->clients, ((struct client){.id = id}));
    if (session->state != JOB_ENDED)
        control_summon(session);
}

static void part_with(struct session *session, client_id id)
{
    for (ptrdiff_t i = arrlen(session->clients) - 1; i >= 0; i--) {
        if (session->clients[i].id == id)
            arrdel(session->clients, i);
    }
    if (!session_is_attended(session) && !session->is_quitting && session->state != JOB_ENDED)
        control_let_go(session);
}

static void answer(struct session *session, client_id client, const json_t *request)
{
    const char *code = member_text(request, "code");
    const char *text = member_text(request, "text");
    json_t *response = NULL;
    if (text_equal(code, "command"))
        response = dispatch(session, text);
    else if (text_equal(code, "complete"))
        response = json_pack("{s:s, s:s, s:o}", "code", "ok", "text", "", "data", complete(session, text));
    else
        response = json_pack("{s:s, s:s, s:{}}", "code", "bad-packet", "text",
                             "the code of a request is \"command\" or \"complete\"\n", "data");
    json_object_set_new(response, "type", json_string("response"));
    json_object_set(response, "id", json_object_get(request, "id"));
    door_send(session->door, client, response, false);
}

void clients_serve(struct session *session)
{
    struct door_news news;
    for (int taken = 0; taken < MOST_NEWS_IN_A_TURN && door_take_news(session->door, &news); taken++) {
        if (news.kind == CLIENT_CAME) {
            welcome(session, news.client);
        } else if (news.kind == CLIENT_WENT) {
            part_with(session, news.client);
        } else {
            answer(session, news.client, news.request);
            json_decref(news.request);
        }
    }
}
