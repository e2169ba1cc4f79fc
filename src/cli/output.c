#include "cli/output.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/exit_status.h"
#include "cli/command.h"
#include "report/report.h"
#include "report/source_root.h"

FILE *output_open(const char *path)
{
    return path ? fopen(path, "we") : stdout;
}

int output_close(FILE *out, const char *path)
{
    if (!path)
        return 0;
    bool failed = !out || ferror(out);
    if ((out && fclose(out) != 0) || failed) {
        tell_user("cannot write %s: %s", path, strerror(errno));
        return EXIT_PARLENS_FAILED;
    }
    return 0;
}

int output_report(const struct diagnosis *diagnosis, struct report_options options)
{
    const struct report_format *format = REPORT_FORMATS;
    while (format[1].name && strcmp(format->name, options.format) != 0)
        format++;
    char *root = source_root_find(options.source_root);
    FILE *out = output_open(options.path);
    if (out)
        format->write(out, diagnosis, (struct report_style){wants_color(options.color, out), root});
    free(root);
    return output_close(out, options.path);
}
