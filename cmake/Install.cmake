# What is installed, and the packages that CPack makes of it.
include(GNUInstallDirs)

# The program writes its own man page and completion, so they cannot fall behind its options.
set(pages ${PROJECT_BINARY_DIR}/pages)
install(CODE "
  file(MAKE_DIRECTORY \"${pages}\")
  execute_process(COMMAND \"$<TARGET_FILE:condor-policy>\" help --man
    OUTPUT_FILE \"${pages}/condor-policy.1\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:condor-policy>\" help --bash-completion
    OUTPUT_FILE \"${pages}/condor-policy\" COMMAND_ERROR_IS_FATAL ANY)")

install(TARGETS condor-policy)
install(FILES ${pages}/condor-policy.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${pages}/condor-policy DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY testdata/example-pool testdata/idle-node DESTINATION ${CMAKE_INSTALL_DOCDIR}/testdata)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The condor-policy maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Linter and explainer for HTCondor pool policy")
set(CPACK_PACKAGE_DESCRIPTION "Reads a pool's configuration, ads and logs, and says what the pool will do and why.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
