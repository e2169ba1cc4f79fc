/* Jansson names stdin once, to compare a stream with it, and Debian's archive does so in a way that a library
 * cannot have. The linker's --wrap gives it this instead. */
#include <stdio.h>

__attribute__((used, visibility("hidden"))) FILE *no_stdin __asm__("__wrap_stdin");
