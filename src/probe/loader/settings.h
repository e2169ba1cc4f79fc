/* Completes the environment of a process before the loader reads it. */
#pragma once

/* Restores settings from their carriers, and stamps a launch if this is Hydra's mpiexec. Acts only once. */
void settings_prepare(void);
