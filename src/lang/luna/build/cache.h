/* The user's cache of objects, precompiled headers and executables.
 *
 * A recipe is a text that says how a product is made. Under its hash lies the list of the files that were
 * read when it was last made, and the product is named for the recipe and the contents of those files. So a
 * product never changes, every file appears by a rename, and builds that run at once need no lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"

#define CACHE_VARIABLE "PARLENS_CACHE"
#define CACHE_SIZE_VARIABLE "PARLENS_CACHE_SIZE"

struct cache {
    char *folder; /* absolute */
    char *bench;  /* for drafts; NULL until cache_open_bench() */
    uint64_t size_limit;
    struct timespec opened;
};

struct cache_key {
    const char *recipe;
    const char *stem; /* the product is named STEM-HASH and the suffix */
    const char *suffix;
};

/* It writes nothing, so a full or read-only cache still serves. Close it even after a failure. */
int cache_open(struct cache *cache, struct error *err);
int cache_open_bench(struct cache *cache, struct error *err);

/* Fails if nothing could be kept. It writes nothing either. */
int cache_check_access(const struct cache *cache, struct error *err);

/* After a build, it removes what has gone unused longest, down to the limit. */
void cache_close(struct cache *cache);

/* Returns the product's path, or NULL. If it is found, its files are added to `inputs`, which may be NULL. */
char *cache_find(const struct cache *cache, struct cache_key key, char ***inputs);

/* Moves a draft from the bench into the cache, and returns its new path, or NULL. An input need not exist. */
char *cache_keep(const struct cache *cache, struct cache_key key, const char *draft, char *const *inputs,
                 struct error *err);

/* Whether this was asked about the recipe before, for products that only pay when they are reused. */
bool cache_was_wanted(const struct cache *cache, const char *recipe);
