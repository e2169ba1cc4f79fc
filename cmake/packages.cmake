# What CPack makes: a relocatable tarball and, where Debian's tools are present, a .deb.

set(CPACK_PACKAGE_CONTACT "The Parlens maintainers" CACHE STRING "The maintainer named in the packages")
set(CPACK_PACKAGE_DESCRIPTION
    "Parlens runs an unmodified Open MPI or MPICH program and records its MPI calls.
When the program deadlocks, stalls or crashes, it names the rank and the source
line at fault.")
set(CPACK_PACKAGE_FILE_NAME parlens-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The probes use the MPI of the program, and reading a report needs none.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin | mpich")
# LuNA programs are compiled when they are first run.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++ | c++-compiler")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

include(CPack)
