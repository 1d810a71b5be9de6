# Runs on installing the portable build: puts every library but glibc's beside the program, with the licences of all
# that is linked in. Packages.cmake sets the variables.
cmake_policy(VERSION 3.22)
set(top $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${built} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
file(MAKE_DIRECTORY ${top}/lib/condor-policy)
foreach(library ${libraries})
  cmake_path(IS_PREFIX tools ${library} NORMALIZE is_portable)
  if(NOT is_portable)
    message(FATAL_ERROR "${library} is this machine's own; add its package to packaging/environment.yml")
  endif()
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND ${strip} --strip-unneeded -o ${top}/lib/condor-policy/${name} ${library}
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()
# An RPATH, unlike a RUNPATH, outranks LD_LIBRARY_PATH, where experiments' software often puts an older libstdc++.
execute_process(COMMAND ${tools}/bin/patchelf --force-rpath --set-rpath "$ORIGIN/../lib/condor-policy"
  ${top}/bin/condor-policy COMMAND_ERROR_IS_FATAL ANY)

set(licences ${top}/${documents}/licenses)
file(WRITE ${licences}/README
  "The program holds, or is installed with, these libraries, as conda-forge builds them. Their source is that of the\n"
  "release named, with the patches of conda-forge's recipe.\n\n")

# Sets `version`, and `notices` to the folder where conda keeps the package's licence files.
macro(read_package package)
  file(GLOB record ${tools}/conda-meta/${package}-[0-9]*.json)
  file(READ ${record} record)
  string(JSON version GET "${record}" version)
  string(JSON extracted GET "${record}" extracted_package_dir)
  set(notices ${extracted}/info/licenses)
  if(NOT EXISTS ${extracted})
    message(FATAL_ERROR "micromamba's cache no longer has ${package}; delete ${tools} and run ./dev package again")
  endif()
endmacro()

function(add_licence name package)
  read_package(${package})
  string(JSON terms GET "${record}" license)
  file(APPEND ${licences}/README "${name} ${version}: ${terms}\n")
  set(files ${ARGN})
  if(NOT files)
    file(GLOB_RECURSE files ${notices}/*)
  endif()
  if(NOT files)
    message(FATAL_ERROR "${package} has no licence file")
  endif()
  file(COPY ${files} DESTINATION ${licences}/${name} FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endfunction()

add_licence(cli11 cli11)
add_licence(libyaml yaml)
add_licence(llvm llvmdev)
add_licence(nlohmann-json nlohmann_json)
add_licence(pcre2 pcre2 ${tools}/share/doc/pcre2/LICENCE.md)
# Its package has the licence's text only at the end of the header.
file(READ ${tools}/include/pugixml.hpp header)
string(FIND "${header}" "/**\n * Copyright" start REVERSE)
string(SUBSTRING "${header}" ${start} -1 notice)
file(WRITE ${built}-licences/LICENSE "${notice}")
add_licence(pugixml pugixml ${built}-licences/LICENSE)
add_licence(z3 libz3)
add_licence(zlib zlib)
# GCC's packages have the exception alone, and binutils' has the GPL that it amends.
read_package(binutils_impl_linux-64)
add_licence(gcc-runtime libstdcxx ${tools}/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION ${notices}/COPYING3)
