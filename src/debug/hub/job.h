/* The whole job, as the debugger at the root sees it: questions go down the tree, answers and events come up.
 * The supervisor's thread uses it. Until job_summon() it costs the run nothing. */
#pragma once

#include "debug/hub/question.h"
#include "launch/companion.h"

struct debug_job;

/* It borrows the facilities. */
struct debug_job *debug_job_create(const struct root_facilities *facilities, question_finder *find);
void debug_job_destroy(struct debug_job *job);

/* Calls for a guest in every rank, on the nodes that join later too. Before the job starts, this keeps each
 * rank until it has the standing orders. */
void job_summon(struct debug_job *job);

/* These two serve for the root_companion's functions of the same names. */
void job_list_descriptors(struct debug_job *job, int **descriptors);
void job_serve(struct debug_job *job);

/* Takes the ORDERS of guest/protocol.h, which guests that come later get too. Returns when all have them. */
void job_give_orders(struct debug_job *job, json_t *orders);

/* Takes the body. Returns the folded answers of the nodes that gave one in time, never NULL. By then all
 * events that the guests told before they answered can be taken, and the live replay has all that the
 * ranks recorded before. The run is tended meanwhile. */
json_t *job_ask(struct debug_job *job, const struct question *question, json_t *body, const json_t *ranks);

/* The same for desk_ask_guests(). */
json_t *job_ask_guests(struct debug_job *job, json_t *operation, const json_t *ranks);

/* The ranks that have left some question unanswered since the last call, or NULL. The caller releases it. */
json_t *job_take_silent_ranks(struct debug_job *job);

/* Whole lines that name such ranks, with the cause as far as it is known. The caller frees them. */
char *job_silence_words(const struct debug_job *job, const json_t *ranks);

/* The oldest event of guest/protocol.h, with its "rank", and its "time" by the root's clock; or NULL. There
 * are two more: "came" when a guest has its first orders, and "went" when it is gone. An event of
 * another node has "time_error", the nanoseconds by which its time may be off. */
json_t *job_take_event(struct debug_job *job);

/* 0 until a rank has said. */
int job_size(const struct debug_job *job);

/* The ranks that have a guest now. The caller releases it. */
json_t *job_present_ranks(const struct debug_job *job);

/* Those that can get none, as where TCP between the nodes is blocked. The caller releases it. */
json_t *job_unreachable_ranks(const struct debug_job *job);

/* A rank of the job that is debugged, with or without a guest, in the live replay; NULL if it is unknown. */
const struct process *job_process(const struct debug_job *job, int rank);
