/* The compilers and their options, from the environment. Commands and options are vectors of words. */
#pragma once

#include "base/error.h"
#include "lang/luna/build/build.h"
#include "launch/probes/mpi_wrapper.h"

enum language {
    LANGUAGE_CXX,
    LANGUAGE_C,
    LANGUAGE_COUNT
};

struct compiler {
    char **command; /* with our options, and then the user's */
    char *recipe;   /* all that decides what it makes of a file */
};

struct toolchain {
    struct compiler compilers[LANGUAGE_COUNT];
    char **link_options; /* they follow the objects */
    char *header;        /* the path of ucenv.h */

    const struct mpi_family *family;
    char *launcher;
    char *mpi_recipe;       /* tells one MPI from another without running anything */
    struct mpi_wrapper mpi; /* empty until toolchain_read_mpi() */
};

/* It starts no compiler. */
void toolchain_create(struct toolchain *toolchain, const struct mpi_family *family, const char *launcher);
void toolchain_free(struct toolchain *toolchain);

/* Fails if the language's compiler, or a part of this installation, is missing. */
int toolchain_check(const struct toolchain *toolchain, enum language language, struct error *err);

int toolchain_read_mpi(struct toolchain *toolchain, struct error *err);

/* Adds the archives and objects that the link options name, and that would be copied into an executable. */
void toolchain_list_archives(const struct toolchain *toolchain, char ***inputs);

/* Adds copies of the words of a vector, or of a line that is split at blanks. */
void words_add_all(char ***words, char *const *more);
void words_add_line(char ***words, const char *line);
