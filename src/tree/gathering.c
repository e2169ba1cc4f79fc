#include "tree/gathering.h"

#include "base/clock.h"
#include "base/containers.h"

enum {
    /* What has come by then goes up without the rest, which follows piece by piece. */
    GATHER_PATIENCE_MS = 300
};

bool gathering_begin(struct gathering *gathering, const struct message *request)
{
    if (request->id <= gathering->request.id)
        return false;
    struct gathering earlier = *gathering;
    *gathering = (struct gathering){.request = *request,
                                    .request_body = bytes_copy(request->body),
                                    .request_is_new = true,
                                    .deadline_ms = clock_milliseconds() + GATHER_PATIENCE_MS};
    gathering->request.body = bytes_cursor(gathering->request_body);
    gathering_free(&earlier);
    return true;
}

void gathering_add_own(struct gathering *gathering, struct cursor answer, uint64_t place)
{
    if (gathering->own != OWN_AWAITED)
        return;
    gathering->own_answer = bytes_copy(answer);
    gathering->own_place = place;
    gathering->own = OWN_KEPT;
}

void gathering_add_childs(struct gathering *gathering, const struct arrival *arrival)
{
    if (arrival->message.id != gathering->request.id)
        return;
    arrput(gathering->answers, bytes_copy(arrival->message.body));
    gathering->nodes += arrival->message.nodes_answered;
    for (ptrdiff_t i = arrlen(gathering->awaited) - 1; i >= 0; i--) {
        if (gathering->awaited[i] == arrival->route)
            arrdelswap(gathering->awaited, i);
    }
}

bool gathering_is_due(struct gathering *gathering, uint64_t delivered)
{
    if (gathering->own == OWN_KEPT && delivered >= gathering->own_place) {
        arrput(gathering->answers, gathering->own_answer);
        gathering->own_answer = NULL;
        gathering->own = OWN_ADDED;
        gathering->nodes++;
    }
    bool is_whole = gathering->own == OWN_ADDED && arrlen(gathering->awaited) == 0;
    return gathering->answers && (is_whole || clock_milliseconds() >= gathering->deadline_ms);
}

void gathering_drop_answers(struct gathering *gathering)
{
    bytes_free_all(&gathering->answers);
    gathering->nodes = 0;
}

void gathering_free(struct gathering *gathering)
{
    gathering_drop_answers(gathering);
    arrfree(gathering->request_body);
    arrfree(gathering->awaited);
    arrfree(gathering->own_answer);
}
