#include "analysis/checks.h"

void check_buffer_types(struct case_file *file)
{
    (void)file;
}
