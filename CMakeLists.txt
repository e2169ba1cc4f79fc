cmake_minimum_required(VERSION 3.18)
project(parlens VERSION 0.1.0 LANGUAGES C ASM)

option(PARLENS_SANITIZE "Build the command and the unit tests with ASan and UBSan" OFF)
option(PARLENS_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${PARLENS_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(src)

find_package(PkgConfig REQUIRED)
add_subdirectory(src)
add_subdirectory(tests)
