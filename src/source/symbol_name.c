#include "source/symbol_name.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "source/cxx_name.h"

/* From the C++ run-time library, whose header is not C. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static const char MPI_PREFIX[] = "MPI_";
static const char LARGE_COUNT_SUFFIX[] = "_c";
static const char *const FORTRAN_BINDING_SUFFIXES[] = {
    "", "_f", "_fts", "_f08", "_f08ts", "_f08_large", "_f08ts_large", "_c", "_c_f08", "_c_f08ts", "_cptr",
};

bool symbol_name_is_cxx(const char *symbol)
{
    return strncmp(symbol, "_Z", strlen("_Z")) == 0;
}

/* Clones (.constprop.0, .cold), OpenMP bodies (._omp_fn.0) and versions (@GLIBC_2.34) follow the name. */
static char *without_suffixes(const char *symbol)
{
    int length = (int)strcspn(symbol, ".@");
    return length > 0 ? text_format("%.*s", length, symbol) : text_copy(symbol);
}

static char *demangle_cxx(const char *symbol)
{
    int status = 0;
    char *declaration = __cxa_demangle(symbol, NULL, NULL, &status);
    char *name = declaration ? cxx_name_shorten(declaration) : NULL;
    free(declaration);
    return name;
}

/* gfortran writes a module's procedure as __module_MOD_procedure. */
static char *demangle_module_procedure(const char *symbol)
{
    static const char PREFIX[] = "__";
    static const char SEPARATOR[] = "_MOD_";
    if (strncmp(symbol, PREFIX, strlen(PREFIX)) != 0)
        return NULL;
    const char *module = symbol + strlen(PREFIX);
    const char *separator = strstr(module, SEPARATOR);
    if (!separator)
        return NULL;
    return text_format("%.*s::%s", (int)(separator - module), module, separator + strlen(SEPARATOR));
}

static bool looks_like_external_procedure(const char *symbol)
{
    size_t length = strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length > 0 && symbol[length] == '\0' && symbol[0] != '_' && symbol[length - 1] == '_';
}

char *symbol_name_readable(const char *symbol, bool may_be_fortran)
{
    char *plain = without_suffixes(symbol);
    char *demangled = symbol_name_is_cxx(plain) ? demangle_cxx(plain) : demangle_module_procedure(plain);
    if (demangled) {
        free(plain);
        return demangled;
    }
    if (may_be_fortran && looks_like_external_procedure(plain))
        plain[strlen(plain) - 1] = '\0';
    return plain;
}

static bool is_binding_suffix(const char *suffix)
{
    for (size_t i = 0; i < COUNT_OF(FORTRAN_BINDING_SUFFIXES); i++) {
        size_t length = strlen(FORTRAN_BINDING_SUFFIXES[i]);
        if (strncasecmp(suffix, FORTRAN_BINDING_SUFFIXES[i], length) != 0)
            continue;
        const char *rest = suffix + length;
        if (strspn(rest, "_") == strlen(rest))
            return true;
    }
    return false;
}

bool symbol_name_stands_for(const char *symbol, const char *c_name)
{
    if (strncmp(c_name, MPI_PREFIX, strlen(MPI_PREFIX)) != 0)
        return strcmp(symbol, c_name) == 0;
    if (symbol[0] == 'P' || symbol[0] == 'p')
        symbol++;
    size_t length = strlen(c_name);
    if (strcmp(c_name + length - strlen(LARGE_COUNT_SUFFIX), LARGE_COUNT_SUFFIX) == 0)
        length -= strlen(LARGE_COUNT_SUFFIX);
    return strncasecmp(symbol, c_name, length) == 0 && is_binding_suffix(symbol + length);
}
