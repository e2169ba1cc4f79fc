/* A short text that is passed by value, so that a check can build its sentences without allocating. */
#pragma once

enum {
    MAX_WORDS_LENGTH = 256
};

struct words {
    char text[MAX_WORDS_LENGTH];
};

struct words words_of(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
