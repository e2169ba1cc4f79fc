#include "probe/mpi/sessions.h"

#include <pthread.h>
#include <stdlib.h>

/* A library may have sessions though the probe's header does not. Its handles are all of one size. */
typedef MPI_Comm session_handle;
typedef int group_query(session_handle session, const char *process_set, MPI_Group *group);

enum {
    NEW_SESSION_POSITION = 2,
    ENDING_SESSION_POSITION = 0
};

static struct {
    pthread_mutex_t lock;
    session_handle *handles;
    size_t count;
} sessions = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const session_handle *session_argument(const struct call *call, unsigned position)
{
    return (const session_handle *)call->frame->words[word_of_argument(position)];
}

void session_add(struct call *call)
{
    pthread_mutex_lock(&sessions.lock);
    session_handle *grown = realloc(sessions.handles, (sessions.count + 1) * sizeof *grown);
    if (grown) {
        sessions.handles = grown;
        grown[sessions.count++] = *session_argument(call, NEW_SESSION_POSITION);
    }
    open_sessions = (int)sessions.count;
    pthread_mutex_unlock(&sessions.lock);
}

void session_remove(struct call *call)
{
    const session_handle *ending = session_argument(call, ENDING_SESSION_POSITION);
    pthread_mutex_lock(&sessions.lock);
    for (size_t i = 0; ending && i < sessions.count; i++) {
        if (sessions.handles[i] == *ending)
            sessions.handles[i] = sessions.handles[--sessions.count];
    }
    open_sessions = (int)sessions.count;
    pthread_mutex_unlock(&sessions.lock);
}

static void find_world_by_session(MPI_Group *world)
{
    pthread_mutex_lock(&sessions.lock);
    if (sessions.count > 0)
        REAL_AS(group_query, Group_from_session_pset)(sessions.handles[0], "mpi://WORLD", world);
    pthread_mutex_unlock(&sessions.lock);
}

MPI_Group world_group(void)
{
    MPI_Group world = MPI_GROUP_NULL;
    if (mpi_world_is_open())
        REAL(Comm_group)(MPI_COMM_WORLD, &world);
    else
        find_world_by_session(&world);
    return world;
}
