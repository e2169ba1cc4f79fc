#include "lang/luna/build/units.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/text_list.h"
#include "lang/luna/build/generated.h"
#include "launch/spread/launcher_calls.h"

static const char SOURCE_ENDINGS[] = ".cpp .cc .cxx .c";
static const char HEADER_ENDINGS[] = ".h .hpp .hh .hxx";

static bool has_ending(const char *name, const char *endings)
{
    const char *ending = strrchr(name, '.');
    return name[0] != '.' && ending && is_one_of(ending, endings);
}

static int is_code(const struct dirent *entry)
{
    return has_ending(entry->d_name, SOURCE_ENDINGS) || has_ending(entry->d_name, HEADER_ENDINGS);
}

struct known_file {
    struct file_identity {
        dev_t device;
        ino_t inode;
    } key;
};

/* A file that is reached by two paths is taken once. Returns false if it is no file. */
static bool add_file(struct workshop *workshop, struct known_file **known, const char *path,
                     enum unit_kind kind)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    struct known_file file = {{status.st_dev, status.st_ino}};
    if (hmgeti(*known, file.key) >= 0)
        return true;
    hmputs(*known, file);
    struct unit unit = {.kind = kind,
                        .state = kind == UNIT_NAMED ? UNIT_ORDERED : UNIT_UNTRIED,
                        .language = text_equal(strrchr(path, '.'), ".c") ? LANGUAGE_C : LANGUAGE_CXX,
                        .path = path_absolute(path)};
    arrput(workshop->units, unit);
    return true;
}

static int add_folder(struct workshop *workshop, struct known_file **known, const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_code, alphasort);
    if (count < 0)
        return fail(&workshop->err, "cannot look for user code in %s: %s", path, strerror(errno));
    char *folder = path_absolute(path);
    texts_add_once(&workshop->folders, folder);
    for (int i = 0; i < count; i++) {
        char *file = text_format("%s/%s", folder, entries[i]->d_name);
        if (has_ending(entries[i]->d_name, SOURCE_ENDINGS))
            add_file(workshop, known, file, UNIT_CANDIDATE);
        else
            arrput(workshop->headers, text_copy(file));
        free(file);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return 0;
}

static void add_generated(struct workshop *workshop, enum unit_kind kind, char *text)
{
    struct unit unit = {
        .kind = kind, .state = UNIT_ORDERED, .outline.starts_with_ucenv = kind == UNIT_FOREIGN};
    unit.text = text;
    if (text)
        arrput(workshop->units, unit);
}

int units_gather(struct workshop *workshop)
{
    const struct luna_build_request *request = workshop->request;
    add_generated(workshop, UNIT_FOREIGN, generate_foreign_code(request->program));
    workshop->glue_recipe = generate_glue(request, workshop->called, workshop->spares);
    add_generated(workshop, UNIT_GLUE, text_copy(workshop->glue_recipe));
    struct known_file *known = NULL;
    int result = 0;
    FOR_EACH (source, request->sources) {
        if (result == 0 && !add_file(workshop, &known, *source, UNIT_NAMED))
            result = fail(&workshop->err, "--cpp-source names %s, which is not a file", *source);
    }
    const char *main_path = request->program->files[0]->name;
    char *own_folder = text_format("%.*s", (int)(path_leaf(main_path) - main_path - 1), main_path);
    if (result == 0)
        result = add_folder(workshop, &known, own_folder[0] ? own_folder : "/");
    free(own_folder);
    FOR_EACH (folder, request->folders) {
        if (result == 0)
            result = add_folder(workshop, &known, *folder);
    }
    hmfree(known);
    return result;
}

static void unit_free(struct unit *unit)
{
    free(unit->path);
    free(unit->text);
    outline_free(&unit->outline);
    free(unit->object);
    texts_free(unit->inputs);
    free(unit->messages);
    object_symbols_free(&unit->symbols);
}

void units_leave_out_spares(struct workshop *workshop)
{
    arrfree(workshop->spares);
    FOR_EACH (unit, workshop->units) {
        if (unit->kind != UNIT_GLUE)
            continue;
        unit_free(unit);
        *unit = (struct unit){.kind = UNIT_GLUE, .state = UNIT_ORDERED};
        unit->text = generate_glue(workshop->request, workshop->called, NULL);
    }
}

void units_outline(struct workshop *workshop)
{
    FOR_EACH (unit, workshop->units) {
        if (unit->text)
            continue;
        char *text = text_file_read(unit->path);
        unit->outline = outline_of(text ? text : "");
        free(text);
    }
}

void units_free(struct unit *units)
{
    FOR_EACH (unit, units)
        unit_free(unit);
    arrfree(units);
}
