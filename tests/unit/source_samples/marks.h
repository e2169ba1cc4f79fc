/* Each of these prints its label and the address that it will return to, as a probe would record it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void mark(const char *label);

/* NOLINTBEGIN(readability-identifier-naming): tail calls are recovered by these names */
void MPI_Barrier(const char *label);
void MPI_Barrier_init(const char *label);
/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif
