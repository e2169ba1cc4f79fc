#include "debug/dap/paths.h"

#include "base/text.h"

static size_t length_without_slash(const char *folder)
{
    size_t length = strlen(folder);
    while (length > 0 && folder[length - 1] == '/')
        length--;
    return length;
}

/* The longest folder that holds the path counts. */
static char *translate(const json_t *source_map, const char *path, bool is_for_editor)
{
    const char *new_folder = NULL;
    size_t replaced = 0;
    const char *job_folder = NULL;
    json_t *editor_folder = NULL;
    json_object_foreach ((json_t *)source_map, job_folder, editor_folder) {
        const char *from = is_for_editor ? job_folder : json_string_value(editor_folder);
        size_t length = length_without_slash(from);
        if (strncmp(path, from, length) == 0 && path[length] == '/' && length >= replaced) {
            new_folder = is_for_editor ? json_string_value(editor_folder) : job_folder;
            replaced = length;
        }
    }
    if (!new_folder)
        return text_copy(path);
    return text_format("%.*s%s", (int)length_without_slash(new_folder), new_folder, path + replaced);
}

char *path_for_editor(const json_t *source_map, const char *job_path)
{
    return translate(source_map, job_path, true);
}

char *path_for_job(const json_t *source_map, const char *editor_path)
{
    return translate(source_map, editor_path, false);
}
