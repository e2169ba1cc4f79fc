/* What the checker knows at one point of a program: the names, and how much it has built. */
#pragma once

#include "lang/luna/syntax/macros.h"

/* All that one spelling means. Subs, labels and values do not hide each other. */
struct luna_meaning {
    struct luna_sub *sub;
    struct luna_symbol *visible;
    struct luna_symbol *label;     /* perhaps of an earlier sub */
    struct luna_symbol *last;      /* the latest value of this name, visible or not */
    struct luna_symbol **dfs;      /* all so far, by id */
    const struct luna_sub *missed; /* where it was last reported as unknown */
};

struct luna_scope {
    struct luna_program *program;
    struct luna_macros *macros;
    const struct luna_sub *sub;
    struct luna_meaning_entry {
        const char *key;
        struct luna_meaning *value;
    } * meanings;
    struct luna_declaration {
        struct luna_symbol *symbol;
        struct luna_symbol *hidden;
    } * declarations;                    /* the visible ones, innermost last */
    const struct luna_statement *header; /* whose parts outside its body are being checked, or NULL */
    bool is_placing;                     /* in an expression that only chooses a rank */
    size_t program_size;
    bool passed_limit; /* then no more errors are added, and nothing is expanded */
};

void luna_scope_free(struct luna_scope *scope);

struct luna_meaning *luna_meaning_of(struct luna_scope *scope, const char *name);

/* Gives the symbol its id and its body, and its type unless that follows from a value or a parameter. */
void luna_register(struct luna_scope *scope, struct luna_symbol *symbol, const struct luna_body *body);

/* Makes a registered symbol visible, until luna_leave() gets a mark that was taken before. */
void luna_declare(struct luna_scope *scope, struct luna_symbol *symbol);
size_t luna_scope_mark(const struct luna_scope *scope);
void luna_leave(struct luna_scope *scope, size_t mark);

/* Of the current sub, or NULL. */
struct luna_symbol *luna_find_label(struct luna_scope *scope, const char *name);

/* NULL if the error was dropped. */
struct luna_error *luna_complain(struct luna_scope *scope, enum luna_error_kind kind,
                                 struct luna_position position, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Counts nodes against LUNA_MAX_PROGRAM_SIZE. */
void luna_count_nodes(struct luna_scope *scope, size_t count, struct luna_position position);

/* Each says what may have been meant. */
void luna_report_unknown_value(struct luna_scope *scope, const struct luna_expression *ref);
void luna_report_unknown_label(struct luna_scope *scope, const struct luna_expression *ref);
void luna_report_unknown_sub(struct luna_scope *scope, const char *name, struct luna_position position);
