# The dataflow runtime. It exports only its public header and guide.h, and links no MPI: each has a plug-in.
file(GLOB_RECURSE flow_sources CONFIGURE_DEPENDS *.c)
list(FILTER flow_sources EXCLUDE REGEX "/flow/mpi/")
set(base_sources byte_size containers error memory mpi_family proc)
list(TRANSFORM base_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/base/\\0.c")
set(base_sources ${base_sources} ${PROJECT_SOURCE_DIR}/src/log/ring_writer.c)

add_library(parlens-flow SHARED ${flow_sources} ${base_sources})
target_include_directories(parlens-flow SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_options(parlens-flow PRIVATE -fno-semantic-interposition)
target_link_libraries(parlens-flow PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_options(parlens-flow PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
set_target_properties(
  parlens-flow PROPERTIES C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION ON SOVERSION 0
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS parlens-flow LIBRARY DESTINATION lib)

function(parlens_flow_transport family package)
  pkg_check_modules(TRANSPORT_${family} QUIET IMPORTED_TARGET ${package})
  if(NOT TRANSPORT_${family}_FOUND)
    return()
  endif()
  add_library(parlens-flow-${family} MODULE mpi/transport.c)
  target_link_libraries(parlens-flow-${family} PRIVATE PkgConfig::TRANSPORT_${family})
  target_link_options(parlens-flow-${family} PRIVATE LINKER:--as-needed)
  set_target_properties(
    parlens-flow-${family} PROPERTIES C_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON
                                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/parlens)
  install(TARGETS parlens-flow-${family} LIBRARY DESTINATION lib/parlens)
endfunction()

parlens_flow_transport(openmpi ompi-c)
parlens_flow_transport(mpich mpich)

# Users compile these two for any other MPI.
set(transport_kit ${PROJECT_BINARY_DIR}/share/parlens/transport)
configure_file(mpi/transport.c ${transport_kit}/transport.c COPYONLY)
configure_file(net/transport.h ${transport_kit}/flow/net/transport.h COPYONLY)
install(DIRECTORY ${transport_kit} DESTINATION share/parlens)
