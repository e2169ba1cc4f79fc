/*
 * How the PARLENS_ variables reach ranks whose launcher would not pass them on. Each has a twin whose name
 * starts with OMPI_, which Open MPI sends to every rank, and over its own connections, not on a command line.
 * In the twin's value a byte may be written as % and two hexadecimal digits.
 */
#pragma once

#define SETTING_PREFIX "PARLENS_"
#define CARRIER_PREFIX "OMPI_"
#define CARRIER_ESCAPE '%'

/* Set in Hydra's mpiexec, and so the same for all its ranks. */
#define LAUNCH_STAMP_VARIABLE "PARLENS_LAUNCH"
