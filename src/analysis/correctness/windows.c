#include "analysis/checks.h"

void check_windows(struct case_file *file)
{
    (void)file;
}
