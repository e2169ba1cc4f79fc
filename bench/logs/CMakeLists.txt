# Imagined jobs of many ranks, for the benchmark and the unit tests. Nothing here is installed.
add_library(imagined_jobs STATIC imagined_job.c imagined_rank.c patterns.c)
target_include_directories(imagined_jobs PUBLIC .)
target_link_libraries(imagined_jobs PUBLIC parlens_log)

add_executable(generate-run generate_run.c)
target_link_libraries(generate-run PRIVATE imagined_jobs)

add_executable(time-root time_root.c)
target_link_libraries(time-root PRIVATE parlens_model)
