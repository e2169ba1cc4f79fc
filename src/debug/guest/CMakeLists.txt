# The debugger's half of the gate, which a runtime loads into the user's process.
file(GLOB_RECURSE guest_sources CONFIGURE_DEPENDS *.c ../language/*.c)
# Of the source layer it needs only what turns an address into a line.
file(GLOB line_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/source/*.c)
list(FILTER line_sources EXCLUDE REGEX "_map\\.c$")
list(APPEND guest_sources ${line_sources})
foreach(name containers error library_kind memory proc spelling text)
  list(APPEND guest_sources ${PROJECT_SOURCE_DIR}/src/base/${name}.c)
endforeach()

# A private copy of Jansson shares no symbol and no allocator with the program's own. Where there is no archive
# that can go into a library, symbol versions still keep the shared one apart from other JSON libraries.
find_library(JANSSON_ARCHIVE libjansson.a HINTS ${JANSSON_LIBRARY_DIRS})
if(JANSSON_ARCHIVE)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LINK_OPTIONS -shared -Wl,--exclude-libs,ALL,--wrap=stdin)
  set(CMAKE_REQUIRED_LIBRARIES -Wl,--whole-archive ${JANSSON_ARCHIVE} -Wl,--no-whole-archive)
  set(CMAKE_REQUIRED_FLAGS -fPIC)
  check_c_source_compiles("#include \"${CMAKE_CURRENT_SOURCE_DIR}/no_stdin.c\"\nint main(void) { return 0; }" HAS_PRIVATE_JANSSON)
endif()

parlens_guest(parlens-guest ${guest_sources})
target_include_directories(parlens-guest SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${JANSSON_INCLUDE_DIRS})
target_link_libraries(parlens-guest PRIVATE $<IF:$<BOOL:${HAS_PRIVATE_JANSSON}>,${JANSSON_ARCHIVE},PkgConfig::JANSSON>
  PkgConfig::LIBDW stdc++ m)
# It is never unloaded, as its thread and its handlers for fork() may outlast the runtime.
target_link_options(parlens-guest PRIVATE LINKER:--exclude-libs,ALL,--wrap=stdin,--no-undefined,-z,nodelete)
