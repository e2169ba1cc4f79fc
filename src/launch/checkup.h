/* Whether this build and this machine can do a run. */
#pragma once

enum health {
    HEALTH_GOOD,
    HEALTH_LIMITED,
    HEALTH_BROKEN
};

struct observation {
    enum health health;
    char *text;
};

/* Adds to a vector, and takes the text. */
void observe(struct observation **list, enum health health, char *text);

/* A vector. The caller frees it and its texts. */
struct observation *checkup(void);
