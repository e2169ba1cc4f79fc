/* What an agent and the guests in its ranks say to each other. It is not stored, and both come from one
 * installation, so it changes freely. Each packet is one line of JSON on a Unix stream socket.
 *
 *   guest: {"hello": {"rank", "ranks", "pid", "process", "model": "mpi" | "dataflow"}}
 *   agent: {"id": N, "op": NAME, ...}       the first is "orders", or "dismiss"
 *   guest: {"id": N, "items": [...], "more": HOW_MANY_LEFT_OUT}, or {"id": N, "error": TEXT}
 *   guest: {"event": CODE, "time": MONOTONIC_NS, ...}, before any answer that it gives later
 *
 * An item does not name its rank, so that equal ones fold. A request may have a "limit" on its items. A line
 * that is no request, or is too long, gets an error whose "id" is null. If the socket closes, the guest drops
 * all rules, releases all that it holds, and lets the program run on.
 *
 * ORDERS replace the ones before:
 *   {"op": "orders", "round": N, "paused": RANKS, "attended": BOOL, "rules": [RULE...]}
 * A guest that has stopped by itself stays so until `round` grows while it is not among `paused`. While a
 * client has `attended`, it catches failures and keeps a stuck run open. What has failed is kept until it is
 * settled, or until orders end a pause that orders began; then it fails for good.
 *
 * A RULE has an "id", by which it keeps its count from one set of orders to the next, and:
 *   "action"    stop   pause this rank, tell "hit", and keep a computation that is about to run until then
 *               tell   tell "seen", and go on
 *               hold   keep the computation, tell "seen"; it is released when no rule holds it any more,
 *                      and only then do other rules see that it is ready
 *               drop   abandon the computation
 *               mark   set the bits "sets" and clear the bits "clears" in the computation's marks
 *               count  only count
 *   "subject"   "computation" or "datum"
 *   "events"    of created, ready (about to run), finished; computed, transferred, used, destroyed
 * These are optional:
 *   "pattern"   as in language/pattern.h
 *   "except"    patterns that the subject must not fit
 *   "if"        In it `value`, `payload` and the datum's own name are the datum; index1, index2... are the
 *               subject's indices; `rank` is this rank; any other name is a variable, an input or an output
 *               of the computation. One that cannot be evaluated does not fire, and tells "trouble" once.
 *   "ranks"     on which it is in force
 *   "under"     bits, one of which the computation must have; for a datum, its writer or reader
 *   "outside"   bits, none of which it may have
 *   "limit"     it fires so often at most
 *   "children"  a "finished" event lists what the computation has created
 *   "detail"    the computation of a "seen" is in detail, as that of a "hit" is
 *   "whole"     values are told with all their bytes, up to MOST_VALUE_BYTES
 * A new mark rule is also applied to the computations that exist, by their own and their ancestors' names,
 * and then a new drop rule is. A bit that no rule sets any more is cleared. A rule that is malformed tells
 * "trouble" and is left out.
 *
 * EVENTS:
 *   hit, seen  "rule", "what" (one of the rule's events), "computation", "datum", "peer", "words",
 *              "children", "more_children" (how many are left out)
 *   failed     "computation", "words": the guest has paused this rank and keeps the computation
 *   stuck      the guest has paused this rank
 *   trouble    "rule", "words"
 *   dropped    "rule", "count": so many "seen" were left out, as the agent did not keep up
 *   leaving    the rank's run is over; it waits for the operation "dismiss"
 *
 * A COMPUTATION is {"name": "step[3][4]", "label", "role", "state", "function", "file", "line", "id"}.
 *   "role"   compute, call, branch, for, while or mpi
 *   "state"  waiting, ready, running, held, broken or done
 *   "id"     is there while a hold rule or a failure keeps it
 * In detail it also has "ancestors": [COMPUTATION or null...], "inputs" and "outputs": [DATUM...],
 * "variables": {NAME: VALUE}, and "frames": [{"function", "file", "line"}...].
 *
 * A DATUM is {"name": "x[3]", "kind", "sub", "instance", "scope": HEX, "state", "value": VALUE, "reads_left",
 * "parameter", "writer": COMPUTATION}.
 *   "kind"   its place among the program's "data_kinds"
 *   "state"  declared, awaited, stored, copied or gone
 * What is not known is left out. language/value.h has VALUE.
 *
 * OPERATIONS are the rows of operations.def. The files in guest/inquiries describe theirs. These answer:
 *   orders, dismiss, flush
 *              nothing
 *   program    {"model", "kinds": [{"name", "label", "role", "function", "file", "line"}...],
 *               "data_kinds": the same, "macros": [{"name", "parameters", "body"}...]}
 *   activity   {"paused", "running", "ready", "sent", "received", "held", "stopped", "stepping"}, where
 *              "held" counts what hold rules and failures keep, and "stopped" what the pause keeps
 *   position   each COMPUTATION, in detail, that is running or at which the rank has stopped
 *   counts     {"rule", "count"} for each rule that has fired
 *   step       the COMPUTATION that it has let begin, if there was one. "stepping" holds until that is
 *              over, and for MPI until the thread is at its next call.
 *   held       {"rule", "computation"} for each that it keeps; "rule" is left out for a broken one, which
 *              has "words". It takes "detail", and the filters of "settle".
 *   settle     each COMPUTATION that it has settled. It takes "how": release | drop | substitute, with
 *              "function"; "detail"; and these filters: "pattern", which with "subtree" an ancestor may
 *              fit instead; "computation" (an id); "rules" (the ids of those that hold it); "broken" (true
 *              or false). A held one stays held when its function is substituted. */
#pragma once

#define GUEST_FILE_NAME "libparlens-guest.so"

enum {
    MOST_VALUE_BYTES = 4 * 1024 * 1024,
    MOST_GUEST_PACKET_BYTES = 16 * 1024 * 1024
};
