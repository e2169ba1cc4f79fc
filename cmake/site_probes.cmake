# The kit from which `parlens probe build` makes a probe for any MPI: the probe's sources, and the headers that they
# need. Its stamp is a hash of those sources, by which the loader and the command know the probes of this build.

set(source_folder ${PROJECT_SOURCE_DIR}/src)
set(kit ${PROJECT_BINARY_DIR}/share/parlens/probe)

file(GLOB_RECURSE kit_paths CONFIGURE_DEPENDS ${source_folder}/base/*.h ${source_folder}/log/*.h
  ${source_folder}/log/*.def ${source_folder}/gate/*.h ${source_folder}/probe/*.h ${source_folder}/probe/*.def)
list(APPEND kit_paths ${mpi_probe_sources} ${source_folder}/probe/trial.c)
set(kit_files "")
foreach(path IN LISTS kit_paths)
  file(RELATIVE_PATH name ${source_folder} ${path})
  list(APPEND kit_files ${name})
endforeach()

find_path(LIBUNWIND_HEADER_FOLDER libunwind-x86_64.h HINTS ${LIBUNWIND_INCLUDE_DIRS} REQUIRED)
find_file(XXHASH_HEADER xxhash.h HINTS ${BLOCKS_INCLUDE_DIRS} REQUIRED)
set(kit_headers libunwind.h libunwind-x86_64.h libunwind-common.h libunwind-dynamic.h)
list(TRANSFORM kit_headers PREPEND ${LIBUNWIND_HEADER_FOLDER}/)
list(APPEND kit_headers ${XXHASH_HEADER})

add_custom_command(OUTPUT ${kit}/stamp.c
  COMMAND ${CMAKE_COMMAND} -DKIT=${kit} -DSOURCE_FOLDER=${source_folder} "-DFILES=${kit_files}"
    "-DHEADERS=${kit_headers}" -P ${CMAKE_CURRENT_LIST_DIR}/probe_kit.cmake
  DEPENDS ${kit_paths} ${kit_headers} ${CMAKE_CURRENT_LIST_DIR}/probe_kit.cmake
  COMMENT "Gathering the sources of site probes"
  VERBATIM)
install(DIRECTORY ${kit} DESTINATION share/parlens)

add_library(parlens_stamp STATIC ${kit}/stamp.c)
set_target_properties(parlens_stamp PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(parlens_base PUBLIC parlens_stamp ${CMAKE_DL_LIBS})
target_include_directories(parlens_base SYSTEM PRIVATE ${BLOCKS_INCLUDE_DIRS})
