# The front end goes into the command and into libparlens-luna.so, which takes only what it needs of base.
file(GLOB_RECURSE syntax_sources CONFIGURE_DEPENDS syntax/*.c)
file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS build/*.c lint/*.c xref/*.c)
file(GLOB_RECURSE machine_sources CONFIGURE_DEPENDS machine/*.c)
file(GLOB_RECURSE user_sources CONFIGURE_DEPENDS user/*.c)

add_library(parlens_luna STATIC ${syntax_sources} ${tool_sources})
target_link_libraries(parlens_luna PUBLIC parlens_debug)
target_link_libraries(parlens PRIVATE parlens_luna)

if(machine_sources AND TARGET parlens-flow)
  set(base_sources containers error memory spelling text)
  list(TRANSFORM base_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/base/\\0.c")
  add_library(parlens-luna SHARED ${machine_sources} ${user_sources} ${syntax_sources} ${base_sources})
  target_include_directories(parlens-luna SYSTEM PRIVATE ${STB_INCLUDE_DIR})
  target_link_libraries(parlens-luna PRIVATE parlens-flow m)
  target_link_options(parlens-luna PRIVATE LINKER:--no-undefined)
  set_target_properties(
    parlens-luna PROPERTIES C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION ON
                            INSTALL_RPATH "$ORIGIN/.." BUILD_RPATH_USE_ORIGIN ON
                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/parlens)
  install(TARGETS parlens-luna LIBRARY DESTINATION lib/parlens)
endif()
