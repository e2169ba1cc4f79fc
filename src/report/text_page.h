/* A stream for text, with the sequences that colour it, which are empty without colour. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct page {
    FILE *out;
    const char *error;
    const char *warning;
    const char *strong;
    const char *faint;
    const char *plain;
};

static inline struct page page_for(FILE *out, bool uses_color)
{
    if (uses_color)
        return (struct page){out, "\033[1;31m", "\033[1;33m", "\033[1m", "\033[2m", "\033[0m"};
    return (struct page){out, "", "", "", "", ""};
}
