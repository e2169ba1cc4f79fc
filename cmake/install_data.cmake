# Installs everything that is not compiled. Destinations are relative, so the tree can be moved.

configure_file(share/man/parlens.1.in share/man/man1/parlens.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/parlens.1 DESTINATION share/man/man1)

install(FILES share/completions/parlens.bash DESTINATION share/bash-completion/completions RENAME parlens)
install(FILES share/completions/parlens.zsh DESTINATION share/zsh/site-functions RENAME _parlens)
install(FILES share/completions/parlens.fish DESTINATION share/fish/vendor_completions.d)

install(DIRECTORY editors DESTINATION share/parlens)

install(FILES LICENSE DESTINATION share/doc/parlens)
install(DIRECTORY examples DESTINATION share/doc/parlens FILES_MATCHING REGEX "\\.(c|cpp|h|fa)$")

configure_file(packaging/modulefile.in share/modulefiles/parlens/${PROJECT_VERSION} @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/modulefiles/parlens/${PROJECT_VERSION} DESTINATION share/modulefiles/parlens)
