#include "analysis/catalogue.h"

#include <string.h>

const struct finding_kind FINDING_KINDS[FINDING_ID_COUNT] = {
    [FINDING_DEADLOCK] =
        {
            .id = "deadlock",
            .severity = SEVERITY_ERROR,
            .summary = "ranks or fragments wait for something that can never happen",
            .meaning =
                "Some ranks wait in MPI calls, and every rank that could release them waits too or has\n"
                "called MPI_Finalize. No message on its way, no pending wildcard and no other thread can\n"
                "change that. It is a proof, not a time-out: a rank that computes while the others wait\n"
                "is no deadlock, however long it takes.\n"
                "\n"
                "In a dataflow program, each fragment of a cycle waits for the output of the next. The\n"
                "finding shows a short such cycle, and counts those like it.\n",
            .example = "rank 0: MPI_Recv(from 1); MPI_Send(to 1);\n"
                       "rank 1: MPI_Recv(from 0); MPI_Send(to 0);\n",
            .remedy =
                "Start at the first location: it is the root of the chain. A near miss is a queued message\n"
                "that differs from the awaited one only in its tag, communicator, sender or receiver.\n"
                "To exchange data safely, use MPI_Sendrecv, or post MPI_Irecv before sending.\n"
                "In a cycle of fragments, let one of them read an earlier version of its input.\n",
        },
    [FINDING_POTENTIAL_DEADLOCK] =
        {
            .id = "potential-deadlock",
            .severity = SEVERITY_ERROR,
            .summary = "the job finished only because a send or a collective did not block",
            .meaning = "MPI may block any MPI_Send until its receive is posted, and any collective until all "
                       "members\n"
                       "have called it. Had it done so here, these ranks would have waited for each other "
                       "for ever.\n"
                       "Larger messages, another network or another MPI can turn this run into a hang.\n",
            .example =
                "rank 0: MPI_Send(to 1); MPI_Recv(from 1);\n"
                "rank 1: MPI_Send(to 0); MPI_Recv(from 0);   /* works while the messages are small */\n",
            .remedy = "Break the cycle at one of the named lines: use MPI_Sendrecv, or post MPI_Irecv before "
                      "sending,\n"
                      "or send with MPI_Isend and wait after the receive.\n",
            .limits =
                "It judges the path that this run took. A cycle is not reported if a rank in it had\n"
                "another way on: a wildcard that could take another message, a test, a wait for any, or\n"
                "a second thread. Neighbourhood collectives and collectives of no data are taken not to\n"
                "block. Cycles of one kind in one function are one finding.\n",
        },
    [FINDING_LIVELOCK] =
        {
            .id = "livelock",
            .severity = SEVERITY_ERROR,
            .summary = "ranks poll for something that can never happen",
            .meaning = "Some ranks call MPI_Test, MPI_Iprobe or the like over and over, and no rank can "
                       "still provide\n"
                       "what they ask for. They look busy, but the job makes no progress.\n",
            .example = "while (!arrived)\n"
                       "    MPI_Iprobe(0, TAG_STOP, comm, &arrived, &status);   /* rank 0 has finalized */\n",
            .remedy = "Treat it as a deadlock: find the send that should end the loop, and compare its tag,\n"
                      "communicator and receiver with those that the loop asks for.\n",
            .limits =
                "It is judged only when the job is ended, after 1 s of polling, and only if no rank or "
                "thread\n"
                "can still act. A loop that computes or reads MPI_Wtime between polls stays a stall. A loop\n"
                "that ends by a counter, another clock or a file looks endless until it does.\n",
        },
    [FINDING_COLLECTIVE_MISMATCH] =
        {
            .id = "collective-mismatch",
            .severity = SEVERITY_ERROR,
            .summary = "the members of a communicator disagree on a collective call",
            .meaning =
                "All members of a communicator, file or window must make the same collective calls in the\n"
                "same order, with the same root, operation and settings. Otherwise the job may hang, crash, "
                "or go\n"
                "on with wrong data. Only the first disagreement is reported: later ones follow from it.\n",
            .example = "if (rank == 0)\n"
                       "    MPI_Allreduce(...);   /* the others go straight to the barrier */\n"
                       "MPI_Barrier(comm);\n",
            .remedy =
                "Look for a branch or a loop count that depends on the rank. Move the collective out of it,\n"
                "or give the ranks that take part a communicator of their own.\n",
        },
    [FINDING_TYPE_MISMATCH] =
        {
            .id = "type-mismatch",
            .severity = SEVERITY_ERROR,
            .summary = "a datatype disagrees with the other end's, or with the buffer's own type",
            .meaning = "Both ends of a message or a collective must describe the same sequence of basic "
                       "types, and a\n"
                       "datatype must describe the variable that it is used on. MPI copies the bytes without "
                       "looking,\n"
                       "so the receiver computes with wrong values.\n",
            .example =
                "rank 0: MPI_Send(x, 4, MPI_FLOAT, to 1);\n"
                "rank 1: MPI_Recv(n, 4, MPI_INT, from 0);\n"
                "\n"
                "long total;\n"
                "MPI_Bcast(&total, 1, MPI_INT, ...);   /* every rank agrees, but the variable is a long */\n",
            .remedy = "Use the datatype that matches the variable's declaration, on both ends. Give a struct "
                      "type the\n"
                      "extent of its struct with MPI_Type_create_resized.\n",
            .limits =
                "Between ranks, types of one representation match, as MPI_LONG and MPI_INT64_T do;\n"
                "MPI_PACKED matches any, and MPI_BYTE only itself. Against a variable it needs -g, and\n"
                "for all but static variables the source too; a gap names a call that could not be\n"
                "judged without it. A pointer or member counts only if the buffer's argument names it\n"
                "without a cast, and a pointer behind two others not at all. Bytes, char arrays,\n"
                "unions, bit fields, class(*) and COMMON blocks match anything, and a complex number\n"
                "matches two reals. Signed against unsigned is a mismatch. Not checked: variables that\n"
                "the optimiser leaves undescribed, all but the first few addresses of one call, the\n"
                "order of MPI_Unpack, and Python. Aligned data within 64 bytes behind an integer\n"
                "pointer may follow a header, and is not judged.\n",
        },
    [FINDING_TRUNCATION] =
        {
            .id = "truncation",
            .severity = SEVERITY_ERROR,
            .summary = "a message is longer than the receive that matched it",
            .meaning =
                "A receive's count is the most that it accepts. A longer message is a fatal error in most\n"
                "libraries; others cut the message short or write past the buffer.\n",
            .example = "rank 0: MPI_Send(x, 100, MPI_DOUBLE, to 1);\n"
                       "rank 1: MPI_Recv(x, 50, MPI_DOUBLE, from 0);\n",
            .remedy = "Make the counts agree, or ask for the length first with MPI_Probe and MPI_Get_count. "
                      "If the\n"
                      "receive was meant for another message, give the two different tags.\n",
            .limits = "A truncation whose error is returned to the program is no finding. Messages on which\n"
                      "two threads of a rank race for one tag are not compared.\n",
        },
    [FINDING_UNMATCHED_MESSAGE] =
        {
            .id = "unmatched-message",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_ERROR,
            .summary = "a message is sent and never received",
            .meaning = "The receiver called MPI_Finalize with a message still queued. The job finished only\n"
                       "because MPI buffered the message; a larger one would hang it.\n",
            .example = "if (rank > 0) MPI_Recv(from rank - 1);\n"
                       "MPI_Send(to (rank + 1) % size);   /* rank 0 never receives the last one */\n",
            .remedy = "Receive the message, or do not send it.\n",
        },
    [FINDING_INVALID_ARGUMENT] =
        {
            .id = "invalid-argument",
            .severity = SEVERITY_ERROR,
            .summary = "a call has an argument that MPI or LuNA forbids",
            .meaning =
                "A count is negative, a rank, root or tag is out of range, a pointer is null, a "
                "handle is null,\n"
                "freed or not committed, or two arguments do not go together. Some libraries abort; "
                "others let\n"
                "it pass and go wrong later. In a LuNA program, a call has too many or too few arguments,\n"
                "or one that its parameter cannot take.\n",
            .example =
                "MPI_Send(x, n, MPI_DOUBLE, rank + 1, ...);   /* the last rank has no such neighbour */\n",
            .remedy = "Correct the named argument. For a neighbour that does not exist, pass MPI_PROC_NULL. "
                      "To reduce\n"
                      "into the send buffer, pass MPI_IN_PLACE.\n",
            .limits =
                "Arguments that the standard ignores, unknown handles and the datatype of a count of 0\n"
                "are not judged. An error that is returned to the program is no finding, except on a\n"
                "file whose error handler was never set. A rank or tag of -1 or -2 may be a library's\n"
                "wildcard or MPI_PROC_NULL, and is an error only if the call's line computes it. A\n"
                "reduction passes if both Open MPI and MPICH compute it, as they do a sum of MPI_CHAR.\n"
                "A buffered send is an error only if it could never fit in the attached buffer. A\n"
                "failed MPI_File_open is a finding only if its file is used all the same.\n",
        },
    [FINDING_REQUEST_MISUSE] =
        {
            .id = "request-misuse",
            .severity = SEVERITY_ERROR,
            .summary = "a request is lost, never completed, or started while it is active",
            .meaning = "Every nonblocking operation must be completed by a wait or a successful test before\n"
                       "MPI_Finalize, and a persistent one before it is started again. Until then its data "
                       "may not have\n"
                       "arrived, and its buffer still belongs to MPI.\n",
            .example = "MPI_Irecv(left, ..., &request);\n"
                       "MPI_Irecv(right, ..., &request);   /* overwrites the first request */\n"
                       "MPI_Wait(&request, &status);\n",
            .remedy =
                "Keep each request in a variable of its own, and complete them all, as with MPI_Waitall.\n",
            .limits =
                "A program may copy a handle, so a request counts as lost only if it still exists at\n"
                "MPI_Finalize. Requests with MPI_PROC_NULL and freed receives are left alone. Programs\n"
                "that use only sessions are not checked for lost requests.\n",
        },
    [FINDING_BUFFER_OVERLAP] =
        {
            .id = "buffer-overlap",
            .severity = SEVERITY_ERROR,
            .summary = "two operations use the same memory at once, and one of them writes it",
            .meaning = "Memory that a pending operation receives into may not be sent or received by "
                       "another, nor twice\n"
                       "by the same one. What it holds afterwards depends on timing.\n",
            .example = "MPI_Irecv(&x[0], 10, MPI_INT, from 1);\n"
                       "MPI_Irecv(&x[9], 10, MPI_INT, from 2);   /* both write x[9] */\n",
            .remedy = "Check the offsets and counts, give each operation its own buffer, or complete the "
                      "first before\n"
                      "starting the second.\n",
            .limits =
                "Buffers are compared by type map. Each line's first 256 calls are checked, and then as\n"
                "many as half a percent of the time allows; --guard checks all. Partitioned transfers and\n"
                "split file collectives are not followed.\n",
        },
    [FINDING_BUFFER_OVERRUN] =
        {
            .id = "buffer-overrun",
            .severity = SEVERITY_ERROR,
            .summary = "a count and datatype reach past the end of the buffer",
            .meaning =
                "The call describes more memory than the variable or the heap block holds. MPI then sends\n"
                "whatever lies behind it, or overwrites it.\n",
            .example = "double *x = malloc(n);   /* n bytes, not n doubles */\n"
                       "MPI_Recv(x, n, MPI_DOUBLE, ...);\n",
            .remedy = "Allocate count times the datatype's extent, or lower the count. The receive buffer of "
                      "a gather\n"
                      "or an all-to-all holds the count once for every rank.\n",
            .limits =
                "Heap blocks of glibc's malloc need no -g; other allocators are not followed. Variables\n"
                "need -g, and those on the stack the source too. A receive whose count exceeds its\n"
                "buffer is an overrun even if the message is shorter. Data that a datatype places\n"
                "wholly outside the object is taken for another variable. The size of variable-length\n"
                "arrays, and a vector's size within its capacity, are not checked. Outside the heap, a\n"
                "v collective's block that lies wholly outside the buffer is caught only if its\n"
                "displacement is in bytes. A heap block that is freed or shrunk while a line keeps\n"
                "using the same address is not checked again.\n",
        },
    [FINDING_BUFFER_MODIFIED] =
        {
            .id = "buffer-modified",
            .severity = SEVERITY_ERROR,
            .summary = "the program touches a buffer that a pending operation still owns",
            .meaning = "From the start of a nonblocking operation until its completion, the program may not "
                       "write its\n"
                       "send buffer, nor read or write its receive buffer. MPI may move the data at any time "
                       "between.\n",
            .example = "MPI_Isend(x, n, MPI_DOUBLE, ..., &request);\n"
                       "x[0] = next;   /* the receiver may get either value */\n"
                       "MPI_Wait(&request, &status);\n",
            .remedy = "Complete the request before using the buffer, or use a second buffer. `parlens run "
                      "--guard`\n"
                      "names the line that touches it.\n",
            .limits =
                "By default a send buffer is checksummed at its start and its completion, as often as\n"
                "buffer-overlap is checked; of very large ones only the ends may be read. Reads, and\n"
                "writes to a receive buffer, need --guard. That follows 1024 buffers at a time, but not\n"
                "those of file access, nor accesses by system calls. It guards pages that hold other\n"
                "data too only in a program with one thread, on Linux 5.11 or later. Up to 64 pending\n"
                "heap buffers at a time are watched for being freed.\n",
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
                       "...\n"
                       "MPI_Finalize();   // in main(), so before the destructor runs\n",
            .remedy = "Look at destructors, exit handlers and early returns. To give up on an error, call\n"
                      "MPI_Abort.\n",
        },
    [FINDING_THREAD_LEVEL] =
        {
            .id = "thread-level",
            .severity = SEVERITY_ERROR,
            .summary = "threads use MPI in a way that the thread level does not allow",
            .meaning = "Under MPI_THREAD_SINGLE and MPI_THREAD_FUNNELED only the thread that started MPI may "
                       "call it.\n"
                       "Under MPI_THREAD_SERIALIZED any thread may, but one at a time. Beyond that the "
                       "library does not\n"
                       "protect its own data.\n",
            .example = "MPI_Init(&argc, &argv);\n"
                       "#pragma omp parallel\n"
                       "MPI_Send(...);\n",
            .remedy = "Ask MPI_Init_thread for the level that the program needs and check the level that it "
                      "provides,\n"
                      "or leave MPI to the main thread.\n",
            .limits =
                "It goes by the level provided, not the one asked for. Any thread may call\n"
                "MPI_Comm_rank, MPI_Wtime and the like. Under MPI_THREAD_SERIALIZED it finds only calls\n"
                "that really overlapped. Processes that open a session are not checked. Collectives\n"
                "that two threads call on one communicator at once are not found.\n",
        },
    [FINDING_RMA_SYNC] =
        {
            .id = "rma-sync",
            .severity = SEVERITY_ERROR,
            .summary = "a one-sided call is outside its epoch or its window, or epochs do not pair up",
            .meaning = "MPI_Put, MPI_Get and the accumulates need an epoch, opened by a fence, a lock or "
                       "MPI_Win_start,\n"
                       "and must stay within the target's window. Each epoch must be closed by its own kind "
                       "of call\n"
                       "before the window is freed.\n",
            .example = "MPI_Win_create(..., &window);\n"
                       "MPI_Put(..., window);   /* no fence has opened an epoch */\n"
                       "MPI_Win_fence(0, window);\n",
            .remedy = "Put the accesses between two fences, between a lock and its unlock, or between "
                      "MPI_Win_start\n"
                      "and MPI_Win_complete. A displacement counts in the target's displacement unit.\n",
            .limits =
                "A fence that no access follows opens nothing. After an error, that window's epochs are\n"
                "no longer checked. On a dynamic window, an access is wrong only if its first or last\n"
                "byte is never attached, or was provably detached before it. Starts and posts that do\n"
                "not pair up are found when the window is freed, or as a deadlock.\n",
        },
    [FINDING_RMA_RACE] =
        {
            .id = "rma-race",
            .severity = SEVERITY_ERROR,
            .summary = "one-sided accesses to the same memory conflict, and nothing orders them",
            .meaning = "Two accesses reach the same bytes of a window, at least one of them writes, and no\n"
                       "synchronisation puts one before the other. The result is undefined.\n",
            .example = "MPI_Win_fence(0, window);\n"
                       "MPI_Put(&mine, 1, MPI_INT, 0, 0, 1, MPI_INT, window);   /* every rank, to the same "
                       "place */\n"
                       "MPI_Win_fence(0, window);\n",
            .remedy = "Separate the accesses by a fence or by exclusive locks, give each rank its own "
                      "displacement, or\n"
                      "use MPI_Accumulate with the same operation on both.\n",
            .limits =
                "Loads and stores of window memory are not seen. Under shared locks, accesses race only\n"
                "if no message, fetched value, exclusive lock or write to a rank's window could have\n"
                "ordered them, and never in a job with a shared-memory window. Accumulates conflict\n"
                "only across ranks, and with different operations or basic types. A Get and then a Put\n"
                "of the same bytes is an update, and updates do not order one another, unless a rank\n"
                "repeats its Get as if polling. The element type of a window is not checked.\n",
        },
    [FINDING_CRASH] =
        {
            .id = "crash",
            .severity = SEVERITY_ERROR,
            .summary = "a rank died of a signal, of MPI_Abort, of a fatal MPI error, or inside a fragment",
            .meaning =
                "A launcher kills every rank once one has died. The finding names the rank that failed\n"
                "first, with its line and stack, apart from those that were killed afterwards. SIGKILL\n"
                "leaves no stack, so the rank's last MPI call stands in for it. The out-of-memory killer\n"
                "is named if the rank's cgroup counts the kill. Signals with which Slurm ends a job are\n"
                "no crash.\n"
                "\n"
                "In a dataflow program the finding also names the running fragment and the values of\n"
                "its inputs. An uncaught exception, a failed expression and exit() in user code are\n"
                "crashes too.\n",
            .example = "double *x = count ? malloc(count * sizeof *x) : NULL;\n"
                       "lowest = x[0];   /* on the rank that owns nothing */\n",
            .remedy =
                "Start at the named line. After an out-of-memory kill, use less memory or ask for more. If\n"
                "another SIGKILL came unasked, see the system's log.\n",
        },
    [FINDING_UNSET_FRAGMENT] =
        {
            .id = "unset-fragment",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_ERROR,
            .summary = "a data fragment is read or promised, but never written",
            .meaning =
                "A dataflow program has come to rest while fragments still wait for data that nothing\n"
                "wrote, and that nothing which can still run will write. Or a function has returned\n"
                "without setting one of its outputs. Fragments that only wait behind the first reader\n"
                "are counted, not reported. `parlens lint` finds some cases before the start.\n",
            .example = "for i = 0..9 produce(x[i], i);\n"
                       "for i = 1..10 consume(x[i]);   /* x[10] */\n",
            .remedy =
                "Compare the read with the near miss: the indices that were written, their number, or a\n"
                "name that is spelt alike. Check the loop's bounds, the first value of a recurrence,\n"
                "and each `if` around the writer.\n",
            .limits =
                "A fragment that a waiting loop, condition or sub call might still write is not\n"
                "reported, as its cause may be whatever that one waits for. A hang gives at most three\n"
                "errors; notes name the further causes.\n",
        },
    [FINDING_DOUBLE_ASSIGNMENT] =
        {
            .id = "double-assignment",
            .severity = SEVERITY_ERROR,
            .summary = "a data fragment is written twice",
            .meaning =
                "A data fragment takes one value, once. Two statements wrote the same one, or one\n"
                "statement did in two iterations or calls. That holds also if the first value was freed\n"
                "in between. The run ends at the second write. `parlens lint` finds some cases before\n"
                "the start.\n",
            .example = "for i = 1..12 brick(k[i], i);\n"
                       "for i = 12..20 foam(k[i], i);   /* a range includes both ends */\n",
            .remedy = "Make the ranges or conditions of the two writers disjoint. For a value that changes,\n"
                      "add an index that counts its versions.\n",
            .limits =
                "Of a writer whose value was freed, only the statement is known. If the runtime had to\n"
                "forget freed fragments, a gap says so.\n",
        },
    [FINDING_USE_AFTER_DELETE] =
        {
            .id = "use-after-delete",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_ERROR,
            .summary = "a data fragment is read after it was freed",
            .meaning =
                "A fragment waits for ever for a value that existed. Other readers had used up its\n"
                "req_count, or another fragment had deleted it. Neither waits for readers that have not\n"
                "asked yet.\n",
            .example = "draw(x) @ { req_count x = 1; };\n"
                       "total(sum, x);\n"
                       "count(n, x);   /* a second read */\n",
            .remedy = "Count every reader in req_count: bounds, conditions, indices and scalar arguments of\n"
                      "subs are reads too. Put `delete` on a fragment that depends on the results of all\n"
                      "readers.\n",
            .limits = "A delete that races with a reader is found only in a run in which the delete comes\n"
                      "first.\n",
        },
    [FINDING_ASSERTION] =
        {
            .id = "assertion",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_ERROR,
            .summary = "an assertion given with --assert does not hold",
            .meaning =
                "A value broke a condition, or two things happened in the other order than was\n"
                "asserted with `parlens run --assert`. The finding shows the first violations and counts\n"
                "them all. The run goes on to its end.\n",
            .example = "for i = 0..9 square(x[i], i);   /* with --assert 'x[*] < 50' */\n",
            .remedy =
                "Give the same assertion to `parlens debug`, which stops at the violation. For an order,\n"
                "make the second thing depend on the first.\n",
            .limits =
                "An order that held in this run may break in another. An assertion that never applied,\n"
                "or that could not be checked everywhere, is named in a gap.\n",
        },
    [FINDING_MESSAGE_RACE] =
        {
            .id = "message-race",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a wildcard receive could have matched another sender's message",
            .meaning = "More than one message could have matched a receive from MPI_ANY_SOURCE, and timing "
                       "chose. That\n"
                       "is legal, and often meant. If the program relies on the order, its result can change "
                       "from run\n"
                       "to run.\n",
            .example = "for (int i = 1; i < size; i++)\n"
                       "    MPI_Recv(&part[i], 1, MPI_DOUBLE, MPI_ANY_SOURCE, ...);   /* not always rank i's "
                       "part */\n",
            .remedy = "Name the sender, use the status's MPI_SOURCE, or give each phase its own tag. If any "
                      "order will\n"
                      "do, suppress the finding.\n",
            .limits = "Only messages and collectives count as order, not files or shared memory. A match is\n"
                      "forgotten at the rank's next call on a window, through which it could tell others\n"
                      "unseen. Wildcards inside well-known libraries, such as PETSc, are left out. Jobs of\n"
                      "more than 4096 ranks are not checked.\n",
        },
    [FINDING_RESOURCE_LEAK] =
        {
            .id = "resource-leak",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "MPI objects are created and never freed",
            .meaning = "A communicator, datatype, group or other object is still alive at MPI_Finalize. One "
                       "does little\n"
                       "harm. One for each step makes the job grow, and libraries run out of communicators "
                       "after some\n"
                       "thousands.\n",
            .example = "/* in every time step, and with no MPI_Type_free: */\n"
                       "MPI_Type_vector(..., &column);\n"
                       "MPI_Type_commit(&column);\n",
            .remedy = "Free the object after its last use, or create it once outside the loop.\n",
            .limits = "A line that leaks again and again is one warning, and the single leaks of one kind\n"
                      "share one. Single objects that installed libraries keep are left out. Processes that\n"
                      "open a session are not checked.\n",
        },
    [FINDING_STALL] =
        {
            .id = "stall",
            .identity = KNOWN_BY_FUNCTIONS,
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
    [FINDING_RUNAWAY] =
        {
            .id = "runaway",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a dataflow program unfolds until it passes its memory limit",
            .meaning =
                "A loop or a recursion went on making fragments, and the runtime stopped the run at the\n"
                "limit. It may be endless, or only large. The finding names the loop or the call that\n"
                "had got furthest, and what holds the memory. `parlens lint` finds some cases before\n"
                "the start, and calls them errors if they are certain to be endless.\n",
            .example = "while n > 0, i = 0..out last   /* n never changes */\n"
                       "    step(u[i+1], u[i]);\n",
            .remedy = "Make the condition or the recursion end. If the work is real, free values with\n"
                      "req_count or delete, or raise --memory-limit.\n",
            .limits = "An endless loop that frees all that it writes runs on; --timeout ends it.\n",
        },
    [FINDING_UNUSED_FRAGMENT] =
        {
            .id = "unused-fragment",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "what a statement writes is never read",
            .meaning =
                "The run finished, and no fragment on any rank read or deleted any value of one of a\n"
                "statement's outputs. The work may be wasted, or a reader may name the wrong fragment.\n"
                "`parlens lint` finds some cases before the start.\n",
            .example = "smooth(clean, raw);\n"
                       "show(raw);   /* clean was meant */\n",
            .remedy = "Read the value, or remove the statement. Mark an output that is not needed with\n"
                      "`drop`.\n",
            .limits = "An output of which some values are read is left out, and so is the counter that a\n"
                      "while writes.\n",
        },
    [FINDING_INVALID_PROGRAM] =
        {
            .id = "invalid-program",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_ERROR,
            .summary = "a LuNA program has an error of syntax, names or types",
            .meaning =
                "The preprocessor, the parser or the check of names and types rejects the program, so it\n"
                "cannot be started. `parlens lint` reports this.\n",
            .example = "df total;\n"
                       "show(totl);   /* not declared */\n",
            .remedy = "Correct the text at the caret.\n",
            .limits = "A program with such an error gets none of lint's other checks.\n",
        },
    [FINDING_UNUSED_NAME] =
        {
            .id = "unused-name",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a sub, an import or a df of a LuNA program is never used",
            .meaning = "Nothing calls the sub or the import, or no statement uses the df, the name parameter "
                       "or the\n"
                       "let name. It may be left over, or another name may have been typed in its place.\n"
                       "`parlens lint` reports this.\n",
            .example = "df left, right;   /* nothing names right */\n",
            .remedy = "Use it, or remove it.\n",
            .limits =
                "Subs and imports of included files are left out, and so is a name that occurs in a branch\n"
                "of #ifdef or a macro that is not in use.\n",
        },
    [FINDING_HIDDEN_DEFINITION] =
        {
            .id = "hidden-definition",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a later definition silently replaces a sub or an import",
            .meaning =
                "Subs and imports share one set of names, and the last definition of a name serves every\n"
                "call, even those above it. `parlens lint` reports this.\n",
            .example = "import c_add(int, int, name) as combine;\n"
                       "import c_max(int, int, name) as combine;   /* c_add is never called */\n",
            .remedy = "Rename one of the two, or remove the first.\n",
            .limits =
                "An import that is only repeated is left out, and so is a definition of an included file\n"
                "that the main file replaces.\n",
        },
    [FINDING_CONSTANT_CONDITION] =
        {
            .id = "constant-condition",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a condition of a LuNA program always has the same value",
            .meaning =
                "The condition of an if, a while or a ?: is always true or always false, so a test is\n"
                "needless or a statement is never reached. Or a for ends below its start. `parlens lint`\n"
                "reports this.\n",
            .example = "for i = 1..n\n"
                       "    if i < i put(x[i], 0);\n",
            .remedy = "Correct the condition, or remove it.\n",
            .limits =
                "A condition that depends on a macro or on a sub's parameter is a switch, and is left out.\n",
        },
    [FINDING_IGNORED_RECOMMENDATION] =
        {
            .id = "ignored-recommendation",
            .identity = KNOWN_BY_FIRST_LINE,
            .severity = SEVERITY_WARNING,
            .summary = "a recommendation of a LuNA program has no effect",
            .meaning =
                "Its word is unknown, or it has a form or a place in which it means nothing. The program\n"
                "runs as if it were not there. `parlens lint` reports this.\n",
            .example = "step(u[t+1], u[t]) @ { delte u[t]; };\n",
            .remedy = "Correct its word or its form, or remove it.\n",
        },
};

const struct finding_kind *finding_kind_named(const char *id)
{
    for (size_t i = 0; i < FINDING_ID_COUNT; i++) {
        if (strcmp(FINDING_KINDS[i].id, id) == 0)
            return &FINDING_KINDS[i];
    }
    return NULL;
}
