/* One user's processes on this node, and what each is to an MPI job.
 *
 * A *launch* is one run of a launcher. Its name is the same on every node: the address by which the daemons
 * reach the launcher, or else the Slurm step. It holds one MPI_COMM_WORLD, or more after MPI_Comm_spawn. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct process_entry {
    pid_t pid;
    const struct process_entry *parent; /* NULL if it is not in the table */
    char **words;                       /* its command line, never empty */
    char **environment;                 /* as it was at the start */
    bool is_launcher;                   /* mpiexec, srun, or one of their daemons */
    char *launch;                       /* NULL for a launcher whose command line names none */
    /* The rest is not for launchers. A wrapper script or a rank's child has the values of the rank. */
    char *world;
    int rank;
    int size;           /* 0 if unknown */
    bool is_on_its_own; /* no launcher has started it: it is rank 0 if it uses MPI, and else nothing */
};

/* A vector, without this command and others like it. */
struct process_entry *process_table_read(uid_t user);
void process_table_free(struct process_entry *table);

/* NULL if it is not set. */
const char *process_variable(const struct process_entry *process, const char *name);

/* The name of its program. Borrowed. */
const char *process_name(const struct process_entry *process);

bool process_descends_from(const struct process_entry *process, pid_t ancestor);
bool process_has_loaded_mpi(const struct process_entry *process);

/* For a launcher's remote shell, the index of the word that names the host; else 0. */
size_t process_remote_host_word(const struct process_entry *process);

/* For a rank whose launcher is on another host, that host; else NULL. The caller frees it. */
char *process_launcher_host(const struct process_entry *process);

/* This host's name, printable. Borrowed. */
const char *own_host_name(void);
