#include "marks.h"

static volatile int work;

static void private_to_library(void);

void call_from_library(void)
{
    mark("library"); /* @library */
    private_to_library();
    work++;
}

/* Follows an exported function, whose name it must not get once its own symbol is stripped. */
__attribute__((noinline)) static void private_to_library(void)
{
    mark("private");
    work++;
}
