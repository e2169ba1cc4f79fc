/* What an inquiry is about: all that fits the request's "pattern", or the one datum with its "key". With
 * neither it is about everything. */
#pragma once

#include "debug/guest/operation.h"

struct selection {
    struct guest *guest;
    struct pattern *pattern; /* or NULL */
    bool has_key;
    struct gate_datum keyed; /* its kind, its instance and its indices */
};

/* If it succeeds, the caller passes the selection to selection_free(). */
int selection_read(struct selection *selection, struct guest *guest, const json_t *request,
                   struct error *err);
void selection_free(struct selection *selection);

/* The first leaves out the instances of declarations. The second shows all of each kind that can fit. */
void selection_visit_data(const struct selection *selection, gate_datum_visitor *visit, void *context);
void selection_visit_kinds(const struct selection *selection, gate_datum_visitor *visit, void *context);

/* All that is not done, whatever the selection. */
void visit_unfinished(struct guest *guest, gate_computation_visitor *visit, void *context);

bool data_are_same(const struct gate_datum *first, const struct gate_datum *second);

/* Whether it is written, and its value is on this rank. A large message is, though only its size is kept. */
bool datum_is_here(const struct guest *guest, const struct gate_datum *datum);
