# The tarball, the RPM and the .deb of the portable build. All three hold the same files.
install(CODE "
  set(tools \"${CONDOR_POLICY_BUNDLE_FROM}\")
  set(built \"$<TARGET_FILE:condor-policy>\")
  set(documents \"${CMAKE_INSTALL_DOCDIR}\")
  set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
  set(strip \"${CMAKE_STRIP}\")")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake)

set(oldest_glibc 2.28)
set(CPACK_GENERATOR TGZ RPM DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME condor-policy-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_VENDOR "The condor-policy maintainers")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Linter and explainer for HTCondor pool policy")
set(CPACK_PACKAGE_DESCRIPTION "Reads a pool's configuration, ads and logs, and says what the pool will do and why.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${oldest_glibc})")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_GROUP Applications/System)
set(CPACK_RPM_PACKAGE_LICENSE "Apache-2.0 AND Apache-2.0 WITH LLVM-exception AND MIT AND BSD-3-Clause AND \
BSD-3-Clause WITH PCRE2-exception AND Zlib AND GPL-3.0-or-later WITH GCC-exception-3.1")
set(CPACK_RPM_COMPRESSION_TYPE gzip)
# The bundled libraries are ours alone. RPM must neither ask for them nor offer them to other packages.
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= ${oldest_glibc}")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define __os_install_post %{nil}")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
  /usr/share/man /usr/share/man/man1 /usr/share/bash-completion /usr/share/bash-completion/completions)
include(CPack)
