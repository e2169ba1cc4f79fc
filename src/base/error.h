/* A failure is described once, where the facts are. Callers pass it up without adding to it. */
#pragma once

enum {
    ERROR_TEXT_SIZE = 1024
};

struct error {
    char text[ERROR_TEXT_SIZE];
};

/* Stores the message and returns -1. */
int fail(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints one line, "parlens: MESSAGE", on standard error. */
void tell_user(const char *format, ...) __attribute__((format(printf, 1, 2)));
