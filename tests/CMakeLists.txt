pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND OR NOT PARLENS_SANITIZE)
  return()
endif()

add_subdirectory(unit/source_samples)
add_subdirectory(flow)

file(GLOB support_sources CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PUBLIC parlens_luna imagined_jobs PkgConfig::CMOCKA)

file(GLOB test_sources CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_compile_definitions(${name} PRIVATE SAMPLES_DIR="${CMAKE_CURRENT_BINARY_DIR}/unit/source_samples")
  add_dependencies(${name} source_samples)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

target_sources(luna_limits_test PRIVATE unit/fuzz/luna_fuzzer.c)
target_compile_definitions(luna_limits_test PRIVATE FUZZ_SEED="${CMAKE_CURRENT_SOURCE_DIR}/unit/fuzz/everything.fa")

file(GLOB_RECURSE guest_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/debug/guest/*.c)
target_sources(guest_test PRIVATE unit/guest/mock_rank.c ${guest_sources})
target_link_libraries(guest_test PRIVATE parlens_debug)

# What the tests need, which leaves out the probes.
add_custom_target(unit_tests)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder . ${folders})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets unit_tests)
  add_dependencies(unit_tests ${targets})
endforeach()
