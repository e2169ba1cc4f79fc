# What runs inside the user's process. It is never sanitized, and exports only what it must.
pkg_check_modules(LIBUNWIND REQUIRED IMPORTED_TARGET libunwind)

set(base ${PROJECT_SOURCE_DIR}/src/base)
set(ring_writer ${PROJECT_SOURCE_DIR}/src/log/ring_writer.c)

function(parlens_guest name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden
    INTERPROCEDURAL_OPTIMIZATION ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/parlens)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  install(TARGETS ${name} LIBRARY DESTINATION lib/parlens)
endfunction()

file(GLOB loader_sources CONFIGURE_DEPENDS loader/*.c)
parlens_guest(parlens-loader loader/entry.S ${loader_sources} ${base}/mpi_family.c ${base}/mpi_library.c
  ${base}/site_probe.c ${ring_writer})
target_link_libraries(parlens-loader PRIVATE parlens_stamp)
target_include_directories(parlens-loader SYSTEM PRIVATE ${BLOCKS_INCLUDE_DIRS})
# The entry points name the handler, which the optimiser does not see.
set_target_properties(parlens-loader PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

file(GLOB task_probe_sources CONFIGURE_DEPENDS recorder/*.c tasks/*.c)
parlens_guest(parlens-tasks ${task_probe_sources} ${base}/library_kind.c ${base}/proc.c ${ring_writer})
target_include_directories(parlens-tasks SYSTEM PRIVATE ${BLOCKS_INCLUDE_DIRS})
target_link_libraries(parlens-tasks PRIVATE PkgConfig::LIBUNWIND)

file(GLOB_RECURSE mpi_probe_sources CONFIGURE_DEPENDS recorder/*.c mpi/*.c ../log/type_*.c)
list(APPEND mpi_probe_sources ${base}/interval_tree.c ${base}/library_kind.c ${base}/proc.c ${ring_writer})

# A probe takes its MPI's headers but does not link it, so it can never bring a second MPI into a process.
function(parlens_mpi_probe family package)
  pkg_check_modules(MPI_${family} ${package})
  if(NOT MPI_${family}_FOUND)
    message(STATUS "No probe for ${family}: pkg-config does not know ${package}")
    return()
  endif()
  parlens_guest(parlens-${family} ${mpi_probe_sources})
  target_include_directories(parlens-${family} SYSTEM PRIVATE ${MPI_${family}_INCLUDE_DIRS} ${BLOCKS_INCLUDE_DIRS})
  target_link_libraries(parlens-${family} PRIVATE PkgConfig::LIBUNWIND)
  # Only `parlens probe build` compiles this file. The target tells editors and linters how.
  add_library(trial-${family} OBJECT EXCLUDE_FROM_ALL trial.c)
  target_include_directories(trial-${family} SYSTEM PRIVATE ${MPI_${family}_INCLUDE_DIRS})
endfunction()

parlens_mpi_probe(openmpi ompi-c)
parlens_mpi_probe(mpich mpich)

include(${PROJECT_SOURCE_DIR}/cmake/site_probes.cmake)
