# The dataflow runtime's tests, with several ranks in one process. Each runs under ASan and under TSan.
get_target_property(runtime_sources parlens-flow SOURCES)
file(GLOB flow_tests CONFIGURE_DEPENDS *_test.c)
cmake_host_system_information(RESULT machine QUERY OS_PLATFORM)

function(flow_tests_under name sanitizers)
  add_library(flow_${name} STATIC ${runtime_sources} cluster.c debugged.c ../unit/support/testing.c
                                  ${PROJECT_SOURCE_DIR}/src/base/text.c)
  target_include_directories(flow_${name} SYSTEM PUBLIC ${STB_INCLUDE_DIR})
  target_compile_options(flow_${name} PUBLIC -O1 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(flow_${name} PUBLIC -fsanitize=${sanitizers})
  target_link_libraries(flow_${name} PUBLIC PkgConfig::CMOCKA pthread xxhash ${CMAKE_DL_LIBS} m)
  # The linter needs each file once.
  set_target_properties(flow_${name} PROPERTIES EXPORT_COMPILE_COMMANDS ${ARGV2})
  foreach(source ${flow_tests})
    get_filename_component(test ${source} NAME_WE)
    add_executable(${test}_${name} ${source})
    target_link_libraries(${test}_${name} PRIVATE flow_${name})
    set_target_properties(${test}_${name} PROPERTIES EXPORT_COMPILE_COMMANDS ${ARGV2})
    # ThreadSanitizer cannot start in some randomised address spaces.
    add_test(NAME ${test}_${name} COMMAND setarch ${machine} --addr-no-randomize $<TARGET_FILE:${test}_${name}>)
    set_tests_properties(${test}_${name} PROPERTIES LABELS unit TIMEOUT 300 ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
  endforeach()
endfunction()

# stb_ds shifts signed bytes in its hash function.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/base/containers.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
flow_tests_under(asan address,undefined ON)
flow_tests_under(tsan thread OFF)
