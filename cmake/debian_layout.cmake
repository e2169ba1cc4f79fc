# Run by CPack on the staged tree: puts files where Debian expects them.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
# Debian's zsh searches site-functions under /usr/local only.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/parlens/LICENSE" "${share}/doc/parlens/copyright")
execute_process(COMMAND gzip --best --no-name "${share}/man/man1/parlens.1" COMMAND_ERROR_IS_FATAL ANY)
# Loading it would only put /usr/bin ahead of the user's MPI.
file(REMOVE_RECURSE "${share}/modulefiles")

# The dataflow runtime loads a transport only under that MPI's launcher, so the package depends on neither MPI.
# dpkg-shlibdeps reads this, and CPack then removes the folder.
file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/debian/shlibs.local" "libmpi 40\nlibmpich 12\n")
