find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(BLOCKS REQUIRED IMPORTED_TARGET libzstd libxxhash)
pkg_check_modules(LIBXML REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(ZEROMQ REQUIRED IMPORTED_TARGET libzmq>=4.2.1)
# CMake reads the -isystem of ZeroMQ's own dependencies in another way the second time, and would then rebuild everything.
pkg_get_variable(zeromq_headers libzmq includedir)
set_target_properties(PkgConfig::ZEROMQ PROPERTIES INTERFACE_COMPILE_OPTIONS "" INTERFACE_INCLUDE_DIRECTORIES "${zeromq_headers}")
pkg_check_modules(LIBEDIT IMPORTED_TARGET libedit>=3.1)
find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)

# One static library for each folder; its arguments are the layers and libraries that it may use.
function(parlens_layer folder)
  string(REPLACE "/" "_" name "parlens_${folder}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  # It is a library of its own, for the user's process.
  list(FILTER sources EXCLUDE REGEX "/debug/guest/")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

parlens_layer(base PkgConfig::JANSSON)
target_include_directories(parlens_base SYSTEM PUBLIC ${STB_INCLUDE_DIR})
if(PARLENS_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # -O1 compiles in 60% of the time, and optimises fewer faults away. Their reports need only lines.
  target_compile_options(parlens_base PUBLIC ${sanitizers} -O1 -g1)
  target_link_options(parlens_base PUBLIC ${sanitizers})
  # stb_ds shifts signed bytes in its hash function.
  set_source_files_properties(base/containers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
endif()

parlens_layer(log parlens_base PkgConfig::BLOCKS)
parlens_layer(source parlens_base PkgConfig::LIBDW stdc++)

parlens_layer(model parlens_log)
parlens_layer(analysis parlens_model parlens_source)
parlens_layer(tree parlens_log PkgConfig::ZEROMQ Threads::Threads)
parlens_layer(agent parlens_tree PkgConfig::LIBDW)
parlens_layer(report parlens_analysis PkgConfig::LIBXML)
target_compile_definitions(parlens_report PUBLIC PARLENS_VERSION="${PROJECT_VERSION}")
parlens_layer(launch parlens_agent parlens_analysis)
parlens_layer(debug parlens_launch parlens_report)
if(LIBEDIT_FOUND)
  target_link_libraries(parlens_debug PUBLIC PkgConfig::LIBEDIT)
  set_source_files_properties(debug/console/editor.c PROPERTIES COMPILE_DEFINITIONS HAVE_LIBEDIT)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(parlens ${cli_sources})
target_link_libraries(parlens PRIVATE parlens_debug)
set_target_properties(parlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS parlens RUNTIME DESTINATION bin)

add_subdirectory(probe)
add_subdirectory(debug/guest)
add_subdirectory(flow)
add_subdirectory(lang/luna)
