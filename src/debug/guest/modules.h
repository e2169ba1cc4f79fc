/* The executable and the libraries of this process, less those that a program only runs on. */
#pragma once

#include <stdint.h>

struct own_module {
    char *path;
    char *build_id; /* in hex */
    uintptr_t bias; /* what the loader added to the file's addresses */
    uintptr_t start;
    uintptr_t end;
};

/* A vector. */
struct own_module *own_modules_list(void);
void own_modules_free(struct own_module *modules);
