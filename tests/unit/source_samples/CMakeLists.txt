# Programs for the source map and the stack sampler to look into. Their compilers and flags are the subject of the
# tests, so they are built by explicit commands. A test skips the programs whose compiler is missing.
find_program(SAMPLE_GCC gcc)
find_program(SAMPLE_GXX g++)
find_program(SAMPLE_GFORTRAN gfortran)
find_program(SAMPLE_CLANG clang)
find_program(SAMPLE_CLANGXX clang++)

# Copies are compiled, so that the tests find the sources beside the programs.
set(here ${CMAKE_CURRENT_BINARY_DIR})
foreach(source marks.h marks.c calls.c other_unit.c library.c classes.cpp procedures.f90 target.h target.c)
  configure_file(${source} ${source} COPYONLY)
endforeach()

set(samples "")
function(add_sample name compiler)
  cmake_parse_arguments(PARSE_ARGV 2 sample "" "" "INPUTS;FLAGS")
  if(NOT compiler)
    return()
  endif()
  list(TRANSFORM sample_INPUTS PREPEND ${here}/ OUTPUT_VARIABLE dependencies)
  add_custom_command(
    OUTPUT ${here}/${name}
    COMMAND ${compiler} -D_GNU_SOURCE -Wl,--build-id -Wl,-rpath,${here} ${sample_INPUTS} ${sample_FLAGS} -o ${name}
    DEPENDS ${dependencies} ${here}/marks.h ${here}/target.h
    VERBATIM)
  set(samples ${samples} ${here}/${name} PARENT_SCOPE)
endfunction()

foreach(library marks library)
  add_sample(lib${library}.so ${CMAKE_C_COMPILER} INPUTS ${library}.c
             FLAGS -g -O0 -shared -fPIC -Wl,-soname,lib${library}.so -ldl)
endforeach()

set(c INPUTS calls.c other_unit.c liblibrary.so libmarks.so FLAGS)
add_sample(calls_gcc_unoptimised ${SAMPLE_GCC} ${c} -g -O0 -fopenmp)
add_sample(calls_gcc_dwarf5 ${SAMPLE_GCC} ${c} -gdwarf-5 -O2 -fopenmp -fPIE -pie)
add_sample(calls_gcc_dwarf4 ${SAMPLE_GCC} ${c} -gdwarf-4 -O2 -fopenmp -fno-PIE -no-pie)
add_sample(calls_gcc_lto ${SAMPLE_GCC} ${c} -g -gz -O2 -fopenmp -flto)
add_sample(calls_gcc_split ${SAMPLE_GCC} ${c} -g -gsplit-dwarf -O2 -fopenmp)
add_sample(calls_gcc_symbols ${SAMPLE_GCC} ${c} -O2 -fopenmp)
add_sample(calls_clang_dwarf5 ${SAMPLE_CLANG} ${c} -gdwarf-5 -O2)
add_sample(calls_clang_dwarf4 ${SAMPLE_CLANG} ${c} -gdwarf-4 -O2)
if(SAMPLE_CLANG)
  # clang's OpenMP library is a package of its own.
  execute_process(COMMAND ${SAMPLE_CLANG} -fopenmp -shared -fPIC library.c -o openmp_check.so
                  WORKING_DIRECTORY ${here} RESULT_VARIABLE lacks_openmp OUTPUT_QUIET ERROR_QUIET)
  if(NOT lacks_openmp)
    add_sample(calls_clang_openmp ${SAMPLE_CLANG} ${c} -g -O2 -fopenmp)
  endif()
endif()

set(cxx INPUTS classes.cpp libmarks.so FLAGS)
add_sample(classes_gcc_unoptimised ${SAMPLE_GXX} ${cxx} -gdwarf-4 -O0 -fopenmp)
add_sample(classes_gcc ${SAMPLE_GXX} ${cxx} -g -O2 -fopenmp)
add_sample(classes_gcc_symbols ${SAMPLE_GXX} ${cxx} -O0 -fopenmp)
add_sample(classes_clang ${SAMPLE_CLANGXX} ${cxx} -g -O2)

# Each build writes its own halo.mod, so that builds can run side by side.
foreach(variant unoptimised optimised symbols)
  file(MAKE_DIRECTORY ${here}/modules_${variant})
endforeach()
set(fortran INPUTS procedures.f90 libmarks.so FLAGS -fopenmp)
add_sample(procedures_unoptimised ${SAMPLE_GFORTRAN} ${fortran} -gdwarf-4 -O0 -Jmodules_unoptimised)
add_sample(procedures_optimised ${SAMPLE_GFORTRAN} ${fortran} -g -O2 -fno-inline -Jmodules_optimised)
add_sample(procedures_symbols ${SAMPLE_GFORTRAN} ${fortran} -O0 -Jmodules_symbols)

set(target INPUTS target.c FLAGS -g -O2 -fomit-frame-pointer -pthread)
add_sample(target ${CMAKE_C_COMPILER} ${target} -fPIE -pie)
add_sample(target_fixed_address ${CMAKE_C_COMPILER} ${target} -fno-PIE -no-pie)

add_custom_target(source_samples ALL DEPENDS ${samples})
