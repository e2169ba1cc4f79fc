#pragma once

/* -1, 0 or 1, as qsort() wants it. */
#define ORDER(first, second) (((first) > (second)) - ((first) < (second)))
