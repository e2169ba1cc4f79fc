#include "analysis/gaps.h"

#include "analysis/job_names.h"
#include "analysis/nodes.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "source/installed.h"

static void describe_job_gaps(struct case_file *file, const struct job *job)
{
    char ***gaps = &file->diagnosis->gaps;
    int *absent = NULL;
    int *partial = NULL;
    const struct process **processes = job_list_processes(file->mpi, job);
    for (int rank = 0; rank < arrlen(processes); rank++) {
        if (!processes[rank])
            rank_set_add(&absent, rank);
        else if (job->processes[rank] && !mpi_process_is_known(job->processes[rank]) &&
                 !process_is_cut_off(job->processes[rank]->process))
            rank_set_add(&partial, rank);
    }
    arrfree(processes);
    if (absent)
        sentences_add(gaps,
                      "%s of %d %s not recorded, so nothing that depends on %s was checked; a rank must keep "
                      "LD_PRELOAD and the PARLENS_ variables, and on another node it needs Parlens at the "
                      "same path and "
                      "either the run directory or a TCP route here (--transport tcp)",
                      phrase_ranks(file, absent), job->size, for_ranks(absent, "was", "were"),
                      for_ranks(absent, "it", "them"));
    if (partial)
        sentences_add(gaps, "the record of %s stops early, so later calls were not checked",
                      phrase_ranks(file, partial));
    if (job->has_unknown_objects)
        sentences_add(gaps, "calls on communicators from dynamic processes or from two groups of a session, "
                            "or on invalid handles, were "
                            "recorded but not checked");
    if (job->has_uncertain_comms)
        sentences_add(gaps,
                      "a communicator was not checked after a call on it failed or had an unknown result");
    arrfree(absent);
    arrfree(partial);
}

static bool ran_as_singletons(const struct mpi_model *mpi, int requested_ranks)
{
    FOR_EACH (job, mpi->jobs) {
        if ((*job)->size > 1)
            return false;
    }
    return requested_ranks > 1 && arrlen(mpi->jobs) >= requested_ranks;
}

void describe_gaps(struct case_file *file, int requested_ranks)
{
    char ***gaps = &file->diagnosis->gaps;
    describe_nodes(file);
    FOR_EACH (trouble, file->run->troubles)
        sentences_add(gaps, "%s", *trouble);
    FOR_EACH (job, file->mpi->jobs)
        describe_job_gaps(file, *job);
    FOR_EACH (process, file->mpi->processes) {
        if ((*process)->uses_sessions && !(*process)->job)
            sentences_add(gaps, "calls on communicators from sessions were recorded but not checked");
    }
    FOR_EACH (process, file->run->processes) {
        if ((*process)->stop == STOP_OUTSIDE && arrlen(file->run->batch_jobs) == 0 &&
            (*process)->command_line)
            sentences_add(gaps,
                          "%s was killed before it finished, as by a test's time limit, so the rest of it "
                          "was not checked",
                          (*process)->command_line);
    }
    if (ran_as_singletons(file->mpi, requested_ranks))
        sentences_add(
            gaps,
            "the launcher belongs to another MPI than the program, which ran as %d jobs of one rank; "
            "name the right one with --mpi",
            requested_ranks);
    FOR_EACH (module, source_map_unavailable_modules(file->sources)) {
        if (library_kind_of(*module) == LIBRARY_PROGRAM)
            sentences_add(gaps, "%s is missing or was rebuilt, so some of its lines are unknown", *module);
    }
}

static void hint_at_debug_information(struct case_file *file, const struct location *locations)
{
    FOR_EACH (location, locations) {
        const char *module = location->place.module;
        if (module && location->call && library_kind_of(module) == LIBRARY_RUNTIME)
            sentences_add(&file->diagnosis->hints, "a handler that ends in an MPI call left no frame, and "
                                                   "could not be singled out; compile with "
                                                   "-g -fno-optimize-sibling-calls to see its line");
        if (!module || location->place.file || library_kind_of(module) != LIBRARY_PROGRAM)
            continue;
        if (strstr(path_leaf(module), "python"))
            sentences_add(&file->diagnosis->hints,
                          "outside its MPI calls, a Python program's stack is the interpreter's");
        else if (path_is_installed(module))
            sentences_add(&file->diagnosis->hints, "install the debug symbols of %s to see files and lines",
                          path_leaf(module));
        else
            sentences_add(&file->diagnosis->hints, "compile %s with -g to see files and lines",
                          path_leaf(module));
    }
}

void describe_hints(struct case_file *file)
{
    FOR_EACH (finding, file->diagnosis->findings) {
        hint_at_debug_information(file, finding->locations);
        gather_job_names(finding);
    }
    hint_at_debug_information(file, file->diagnosis->standing);
}
