#include "analysis/catalogue.h"

const struct finding_kind FINDING_KINDS[FINDING_ID_COUNT] = {
    [FINDING_DEADLOCK] =
        {
            .id = "deadlock",
            .severity = SEVERITY_ERROR,
            .summary = "ranks wait for something that can never happen",
            .meaning =
                "Some ranks wait in MPI calls, and every rank that could release them waits too or has\n"
                "called MPI_Finalize. No message on its way, no pending wildcard and no other thread can\n"
                "change that. It is a proof, not a time-out: a rank that computes while the others wait\n"
                "is no deadlock, however long it takes.\n",
            .example = "rank 0: MPI_Recv(from 1); MPI_Send(to 1);\n"
                       "rank 1: MPI_Recv(from 0); MPI_Send(to 0);\n",
            .remedy =
                "Start at the first location: it is the root of the chain. A near miss is a queued message\n"
                "that differs from the awaited one only in its tag, communicator, sender or receiver.\n"
                "To exchange data safely, use MPI_Sendrecv, or post MPI_Irecv before sending.\n",
        },
    [FINDING_COLLECTIVE_MISMATCH] =
        {
            .id = "collective-mismatch",
            .severity = SEVERITY_ERROR,
            .summary = "the members of a communicator disagree on a collective call",
            .meaning =
                "All members of a communicator, file or window must make the same collective calls in the\n"
                "same order, with the same root and operation. Otherwise the job may hang, crash, or go\n"
                "on with wrong data. Only the first disagreement is reported: later ones follow from it.\n",
            .example = "if (rank == 0)\n"
                       "    MPI_Allreduce(...);   /* the others go straight to the barrier */\n"
                       "MPI_Barrier(comm);\n",
            .remedy =
                "Look for a branch or a loop count that depends on the rank. Move the collective out of it,\n"
                "or give the ranks that take part a communicator of their own.\n",
        },
    [FINDING_UNMATCHED_MESSAGE] =
        {
            .id = "unmatched-message",
            .severity = SEVERITY_ERROR,
            .summary = "a message is sent and never received",
            .meaning = "The receiver called MPI_Finalize with a message still queued. The job finished only\n"
                       "because MPI buffered the message; a larger one would hang it.\n",
            .example = "if (rank > 0) MPI_Recv(from rank - 1);\n"
                       "MPI_Send(to (rank + 1) % size);   /* rank 0 never receives the last one */\n",
            .remedy = "Receive the message, or do not send it.\n",
        },
    [FINDING_LIFECYCLE] =
        {
            .id = "lifecycle",
            .severity = SEVERITY_ERROR,
            .summary = "MPI is used before MPI_Init or after MPI_Finalize, or is not finalized",
            .meaning =
                "Each rank must call MPI_Init once before it uses MPI, and MPI_Finalize once before it\n"
                "exits. Only a few calls, such as MPI_Initialized, are allowed outside that span.\n",
            .example = "static Solver solver;   // its destructor calls MPI_Comm_free\n"
                       "int main() { MPI_Init(...); ...; MPI_Finalize(); }\n",
            .remedy = "Look at destructors, exit handlers and early returns. To give up on an error, call\n"
                      "MPI_Abort.\n",
        },
    [FINDING_CRASH] =
        {
            .id = "crash",
            .severity = SEVERITY_ERROR,
            .summary = "a rank died of a signal, of MPI_Abort or of a fatal MPI error",
            .meaning =
                "A launcher kills every rank once one has died. The finding names the rank that failed\n"
                "first, with its line and stack, apart from those that were killed afterwards. SIGKILL\n"
                "leaves no stack, so the rank's last MPI call stands in for it.\n",
            .example = "double *x = count ? malloc(count * sizeof *x) : NULL;\n"
                       "lowest = x[0];   /* on the rank that owns nothing */\n",
            .remedy =
                "Start at the named line. If SIGKILL came unasked, look for the out-of-memory killer in\n"
                "the system's log.\n",
        },
    [FINDING_STALL] =
        {
            .id = "stall",
            .severity = SEVERITY_WARNING,
            .summary = "a rank makes no progress in MPI, and no deadlock can be proven",
            .meaning =
                "A rank has been in its own code, polling in vain, or inside one call for a long time.\n"
                "That may be honest work, so the job goes on. The warning is printed after --stall-after\n"
                "seconds, and is in the report only if the run was ended during the stall.\n",
            .example = "while (residual > tolerance)   /* never converges on one rank */\n"
                       "    relax();\n"
                       "MPI_Allreduce(...);\n",
            .remedy = "Check that the loop in the stack can end. If the work is real, raise --stall-after.\n",
        },
};
