/* CI services know a file by its path within the checkout. The caller frees every result. */
#pragma once

/* An absolute path that ends with a slash. It is `chosen`, which need not exist on this machine; or, for
 * NULL, the top of the Git checkout around the current folder, or else that folder. */
char *source_root_find(const char *chosen);

/* The path relative to the root, or NULL if it is NULL or lies outside. */
char *source_root_relative(const char *root, const char *path);
