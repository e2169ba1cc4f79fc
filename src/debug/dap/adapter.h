/* What the parts of `parlens dap` share. The adapter is a client like the console: it turns an editor's
 * requests into the debugger's commands, and shows each rank as a thread. One thread runs it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/json_members.h"
#include "debug/link/link.h"

struct adapter {
    FILE *editor;
    json_int_t last_sequence;
    int first_line; /* as the editor counts: 0 or 1 */
    int first_column;
    bool is_over;

    json_t *opening; /* the launch or attach request, whose arguments are the settings */
    struct link *link;
    json_t *overtaken_events; /* that came before a command's response, to be passed on after it */
    char *early_complaints;   /* what the job wrote to standard error before its hello */
    bool was_launched;
    bool has_greeted; /* the job has said hello */
    bool has_ended;
    bool is_mpi;
    bool is_started;
    bool is_running;
    int ranks;

    json_t *breakpoints; /* see breakpoints.c */
    json_t *stacks;      /* of this stop, or NULL */
    json_t *containers;  /* of this stop: see variables.c */
};

/* Detaches, and frees what it holds. */
void adapter_free(struct adapter *adapter);

/* Returns the response's body, which may be empty, or NULL after a failure. */
typedef json_t *request_handler(struct adapter *adapter, const json_t *arguments, struct error *err);

/* These take the body, which may be NULL. */
void adapter_respond(struct adapter *adapter, const json_t *request, json_t *body);
void adapter_tell(struct adapter *adapter, const char *event, json_t *body);

void adapter_refuse(struct adapter *adapter, const json_t *request, const char *reason);

/* Shows text in the editor's console. */
void adapter_print(struct adapter *adapter, const char *category, const char *text);

void adapter_complain(struct adapter *adapter, const char *subject, const char *reason);

/* Sends a request of docs/debug-protocol.md and waits. Returns the response if it is "ok", or NULL. */
json_t *adapter_ask(struct adapter *adapter, const char *code, const char *text, struct error *err);
json_t *adapter_command(struct adapter *adapter, struct error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a command whose reply does not matter. Returns an empty body, or NULL. */
json_t *adapter_order(struct adapter *adapter, struct error *err, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The job has moved or has been changed, so what was shown of it is void. */
void adapter_forget_stop(struct adapter *adapter);

/* A member of the launch or attach request's arguments, or NULL. */
const json_t *adapter_setting(const struct adapter *adapter, const char *name);

/* NULL if the member is missing or of another type. */
const char *text_in(const json_t *object, const char *key);

/* Thread ids start at 1, as some editors take 0 for none. */
static inline int thread_of_rank(int rank)
{
    return rank + 1;
}

/* The rank of the request's "threadId", or -1. */
int adapter_rank_asked(const struct adapter *adapter, const json_t *arguments, struct error *err);
