#include "debug/session/session.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/session/control.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

struct debug_job *session_job(const struct session *session)
{
    return session->job;
}

const struct root_facilities *session_facilities(const struct session *session)
{
    return session->facilities;
}

const struct command_set *session_commands(const struct session *session)
{
    return session->plan.commands;
}

enum job_state session_state(const struct session *session)
{
    return session->state;
}

bool session_is_attended(const struct session *session)
{
    return arrlen(session->clients) > 0;
}

json_t *session_variables(struct session *session)
{
    return session->variables;
}

json_t **session_memory(struct session *session, const void *key)
{
    FOR_EACH (memory, session->memories) {
        if ((*memory)->key == key)
            return &(*memory)->value;
    }
    struct memory_entry *memory = NEW(struct memory_entry);
    memory->key = key;
    arrput(session->memories, memory);
    return &memory->value;
}

void session_tell(struct session *session, const char *code, const char *text, json_t *data)
{
    bool is_stream = text_equal(code, "monitor") || text_equal(code, "trace");
    json_t *packet = json_pack("{s:s, s:I, s:s, s:o, s:o}", "type", "event", "id", ++session->last_event_id,
                               "code", code, "text", json_of_text(text), "data", data ? data : json_object());
    bool is_last = text_equal(code, "exited") || text_equal(code, "closed");
    FOR_EACH (client, session->clients) {
        if (client->is_greeted || is_last)
            session->unsent_events += !door_send(session->door, client->id, json_incref(packet), is_stream);
    }
    json_decref(packet);
}
