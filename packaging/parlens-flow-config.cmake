# find_package(parlens-flow) defines the target parlens::flow.

if(NOT TARGET parlens::flow)
  # The real path, because /lib is often a link to /usr/lib.
  get_filename_component(_parlens_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_parlens_prefix "${_parlens_prefix}/../../.." ABSOLUTE)
  add_library(parlens::flow SHARED IMPORTED)
  set_target_properties(parlens::flow PROPERTIES IMPORTED_LOCATION "${_parlens_prefix}/lib/libparlens-flow.so"
                                                 INTERFACE_INCLUDE_DIRECTORIES "${_parlens_prefix}/include")
  unset(_parlens_prefix)
endif()
