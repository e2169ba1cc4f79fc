/* Two ranks that never call MPI_Init, and exchange on a communicator from a session. */
#include "scenario.h"

int main(int argc, char **argv)
{
    read_choice(argc, argv);
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    _Alignas(int) char value[sizeof(int)] = {0};
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "pair", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        MPI_Send(value, 1, chosen("type") ? MPI_FLOAT : MPI_INT, 1, TAG, comm); /* HERE: type */
    else
        MPI_Recv(value, 1, MPI_INT, chosen("rank") ? 2 : 0, tag_unless("tag"), comm, /* HERE: type tag rank */
                 MPI_STATUS_IGNORE);
    if (rank == 0 && chosen("extra"))
        MPI_Send(value, 1, MPI_INT, 1, TAG, comm); /* HERE: extra */
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
#endif
    return 0;
}
