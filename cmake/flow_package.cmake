# How other projects find libparlens-flow. Each file finds the library from its own place, so it also serves in the
# build folder and in a tree that was moved.

include(CMakePackageConfigHelpers)

configure_file(packaging/parlens-flow.pc.in lib/pkgconfig/parlens-flow.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/parlens-flow.pc DESTINATION lib/pkgconfig)

set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/parlens-flow)
configure_file(packaging/parlens-flow-config.cmake ${package_folder}/parlens-flow-config.cmake COPYONLY)
write_basic_package_version_file(${package_folder}/parlens-flow-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${package_folder} DESTINATION lib/cmake)
