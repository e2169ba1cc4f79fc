/* A process that holds a launched job's output pipes open. It sleeps while the client reads them. Once the
 * client has detached or died, it copies them to a file in the run directory until the job ends. */
#pragma once

#include "base/error.h"

#define KEPT_OUTPUT_NAME "output.log"

/* Returns the lifeline, a descriptor that the client closes when it stops reading; or -1. `folder` is where
 * the job runs, or NULL. */
int keeper_start(const int pipes[2], const char *folder, struct error *err);

/* Until it is told, the keeper would throw the output away. */
void keeper_tell_run_folder(int lifeline, const char *run_folder);
