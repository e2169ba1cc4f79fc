#pragma once

/* The files after the colon of the rule that a compiler writes with -MD, as a vector. */
char **make_rule_prerequisites(const char *rule);
