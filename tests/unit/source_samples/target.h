/* What the stack sampler's test and its target agree on. */
#pragma once

/* An exit status that cannot be mistaken for a lost one. */
enum {
    TARGET_SUCCESS = 42
};
