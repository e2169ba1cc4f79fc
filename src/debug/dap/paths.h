/* The job may know a source by another path than the editor: the setting "sourceMap" maps the job's folders
 * to the editor's. The caller frees the results. */
#pragma once

#include <jansson.h>

char *path_for_editor(const json_t *source_map, const char *job_path);
char *path_for_job(const json_t *source_map, const char *editor_path);
