/* One-sided communication. The live replay and the history's both call these; only the latter's model has a
 * `history`. */
#pragma once

#include "model/mpi/history/actor.h"

/* For each call whose shape has FIELD_WINDOW, other than a query. */
void window_call_leave(struct mpi_model *model, struct mpi_thread *thread, struct open_call *call);

/* For the notes from NOTE_FIRST_OF_WINDOWS on. Returns false if one is malformed. */
bool window_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note);

/* Takes a step that history_add_window_step() was given, once the actor has come to it. Returns
 * NOBODY_AWAITED, or else a rank that must get further first; then it is called again. With `must_pass`, that
 * rank never will. */
int window_step_take(struct mpi_model *model, struct actor *actor, struct window_step *step, bool must_pass);

/* Frees what it holds. */
void window_step_release(struct window_step *step);

/* All steps have been taken. */
void windows_finish(struct mpi_model *model);

void windows_destroy(struct windows *windows);
