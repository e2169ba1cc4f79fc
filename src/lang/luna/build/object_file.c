#include "lang/luna/build/object_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

/* Returns whether it changed the symbol. */
typedef bool symbol_visitor(const char *name, GElf_Sym *symbol, void *context);

static bool visit_table(Elf *elf, int file, Elf_Scn *section, symbol_visitor *visit, void *context)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
        return true;
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    /* The local symbols come first. */
    for (int i = (int)header.sh_info; gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        off_t place = (off_t)(header.sh_offset + (size_t)i * sizeof symbol);
        if (name && visit(name, &symbol, context) &&
            pwrite(file, &symbol, sizeof symbol, place) != sizeof symbol)
            return false;
    }
    return true;
}

static int visit_symbols(const char *path, int access, symbol_visitor *visit, void *context,
                         struct error *err)
{
    int file = open(path, access | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
    bool is_sound = gelf_getclass(elf) == ELFCLASS64;
    for (Elf_Scn *section = NULL; is_sound && (section = elf_nextscn(elf, section));)
        is_sound = visit_table(elf, file, section, visit, context);
    elf_end(elf);
    if (file >= 0)
        close(file);
    return is_sound ? 0 : fail(err, "%s is not a 64-bit object file; check CXX, CC and their flags", path);
}

static bool list_symbol(const char *name, GElf_Sym *symbol, void *context)
{
    struct object_symbols *symbols = context;
    bool is_strong = GELF_ST_BIND(symbol->st_info) == STB_GLOBAL && symbol->st_shndx != SHN_COMMON;
    if (symbol->st_shndx != SHN_UNDEF)
        shput(symbols->defined, name, is_strong ? DEFINITION_STRONG : DEFINITION_WEAK);
    else if (is_strong)
        arrput(symbols->needed, text_copy(name));
    return false;
}

int object_read_symbols(const char *path, struct object_symbols *symbols, struct error *err)
{
    *symbols = (struct object_symbols){0};
    sh_new_arena(symbols->defined);
    return visit_symbols(path, O_RDONLY, list_symbol, symbols, err);
}

void object_symbols_free(struct object_symbols *symbols)
{
    shfree(symbols->defined);
    texts_free(symbols->needed);
}

enum definition object_definition_of(const struct object_symbols *symbols, const char *name)
{
    struct defined_symbol *defined = symbols->defined;
    ptrdiff_t index = defined ? shgeti(defined, name) : -1;
    return index < 0 ? DEFINITION_NONE : defined[index].value;
}

static bool weaken_if_main(const char *name, GElf_Sym *symbol, void *context)
{
    (void)context;
    symbol->st_info = GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(symbol->st_info));
    return strcmp(name, "main") == 0;
}

int object_weaken_main(const char *path, struct error *err)
{
    return visit_symbols(path, O_RDWR, weaken_if_main, NULL, err);
}
