#include "testing.h"

#include <ftw.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/text.h"

enum {
    OPEN_FOLDERS = 8
};

static uint64_t random_key;
static uint64_t random_count;

void random_seed(uint64_t seed)
{
    random_key = seed;
    random_count = 0;
}

uint64_t random_bits(void)
{
    random_count++;
    return XXH3_64bits_withSeed(&random_count, sizeof random_count, random_key);
}

int random_below(int limit)
{
    return (int)(random_bits() % (uint64_t)limit);
}

char *make_folder(void)
{
    char *path = text_format("%s/parlens-test-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(path));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void remove_folder(char *path)
{
    assert_int_equal(nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
    free(path);
}
