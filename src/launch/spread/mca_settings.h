/* Open MPI's settings outside its command line. The caller frees each result, which may be NULL. */
#pragma once

#define OMPI_MCA_PREFIX "OMPI_MCA_"
#define PRTE_MCA_PREFIX "PRTE_MCA_"

/* A parameter of version 4 or 5, from the environment or else the user's and the site's files. */
char *mca_setting(const char *launcher, const char *name);

/* The path of a file that exists in the site's configuration folder. */
char *mca_site_file(const char *launcher, const char *leaf);
