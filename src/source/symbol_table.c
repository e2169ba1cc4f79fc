#include "source/symbol_table.h"

#include <fnmatch.h>
#include <string.h>

#include "base/containers.h"
#include "source/range_index.h"
#include "source/symbol_name.h"

enum {
    AMBIGUOUS_ADDRESS = 0
};

struct symbol {
    const char *name;
    uint64_t start;
    uint64_t size;
    bool is_local;
};

struct named_address {
    const char *key;
    uint64_t value;
};

struct symbol_table {
    struct symbol *symbols;
    struct range_index by_address;
    struct named_address *by_name; /* built on first use */
    bool has_fortran_files;
};

static bool is_fortran_file(const char *name)
{
    return fnmatch("*.@(f|for|f77|f90|f95|f03|f08)", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static void add_symbol(struct symbol_table *table, const GElf_Sym *entry, const char *name)
{
    int type = GELF_ST_TYPE(entry->st_info);
    if (type == STT_FILE && is_fortran_file(name))
        table->has_fortran_files = true;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry->st_shndx == SHN_UNDEF)
        return;
    struct symbol symbol = {
        .name = name,
        .start = entry->st_value,
        .size = entry->st_size,
        .is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL,
    };
    arrput(table->symbols, symbol);
}

static void read_symbols(struct symbol_table *table, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getshdr(section, &header))
        return;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (name && name[0] != '\0')
            add_symbol(table, &entry, name);
    }
}

/* Among aliases the plainest name comes first: sleep before __sleep, MPI_Send before PMPI_Send. */
static int compare_symbols(const void *left_symbol, const void *right_symbol)
{
    const struct symbol *left = left_symbol;
    const struct symbol *right = right_symbol;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    int extra_underscores = (int)strspn(left->name, "_") - (int)strspn(right->name, "_");
    if (extra_underscores != 0)
        return extra_underscores;
    int extra_length = (int)strlen(left->name) - (int)strlen(right->name);
    return extra_length != 0 ? extra_length : strcmp(left->name, right->name);
}

struct symbol_table *symbol_table_create(const struct elf_file *file)
{
    struct symbol_table *table = NEW(struct symbol_table);
    Elf_Scn *section = elf_file_section(file, SHT_SYMTAB);
    if (!section)
        section = elf_file_section(file, SHT_DYNSYM);
    if (section)
        read_symbols(table, file->elf, section);
    if (table->symbols)
        qsort(table->symbols, arrlenu(table->symbols), sizeof *table->symbols, compare_symbols);
    FOR_EACH (symbol, table->symbols) {
        size_t position = (size_t)(symbol - table->symbols);
        range_index_add(&table->by_address, symbol->start, symbol->start + symbol->size, position);
    }
    return table;
}

void symbol_table_destroy(struct symbol_table *table)
{
    if (!table)
        return;
    arrfree(table->symbols);
    range_index_clear(&table->by_address);
    shfree(table->by_name);
    free(table);
}

char *symbol_table_function_at(struct symbol_table *table, uint64_t address)
{
    size_t position = 0;
    if (!range_index_find(&table->by_address, address, &position))
        return NULL;
    return symbol_name_readable(table->symbols[position].name, table->has_fortran_files);
}

static void index_names(struct symbol_table *table)
{
    /* Local symbols count because the linker makes hidden functions local; a global one overrides them. */
    FOR_EACH (symbol, table->symbols) {
        if (!symbol->is_local)
            continue;
        bool is_repeated = shgeti(table->by_name, symbol->name) >= 0;
        shput(table->by_name, symbol->name, is_repeated ? AMBIGUOUS_ADDRESS : symbol->start);
    }
    FOR_EACH (symbol, table->symbols) {
        if (!symbol->is_local)
            shput(table->by_name, symbol->name, symbol->start);
    }
}

bool symbol_table_address_of(struct symbol_table *table, const char *name, uint64_t *address)
{
    if (!table->by_name)
        index_names(table);
    const struct named_address *found = shgetp_null(table->by_name, name);
    if (!found || found->value == AMBIGUOUS_ADDRESS)
        return false;
    *address = found->value;
    return true;
}
