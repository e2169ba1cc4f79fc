cmake_minimum_required(VERSION 3.19)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
  message(FATAL_ERROR "A build in the source folder would overwrite its Makefile. Run `make`, or `cmake -B build`.")
endif()

project(parlens VERSION 0.1.0 DESCRIPTION "explains hangs and crashes of MPI programs" LANGUAGES C ASM)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "Parlens needs Linux on x86-64; this is ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

option(PARLENS_SANITIZE "Build the command and the unit tests with ASan and UBSan" OFF)
option(PARLENS_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${PARLENS_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src include)

find_package(PkgConfig REQUIRED)
enable_testing()
add_subdirectory(src)
add_subdirectory(bench/logs)
add_subdirectory(tests)

include(cmake/headers.cmake)
include(cmake/flow_package.cmake)
include(cmake/install_data.cmake)
include(cmake/packages.cmake)
