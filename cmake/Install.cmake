# What is installed.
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

if(CONDOR_POLICY_BUNDLE_FROM)
  include(${CMAKE_CURRENT_LIST_DIR}/Packages.cmake)
endif()
