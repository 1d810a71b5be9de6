# The toolchain file of the portable build. CONDA_PREFIX is an environment made from packaging/environment.yml.
set(CONDOR_POLICY_BUNDLE_FROM $ENV{CONDA_PREFIX} CACHE PATH "The conda environment whose libraries are installed with the program")
set(tools ${CONDOR_POLICY_BUNDLE_FROM}/bin/x86_64-conda-linux-gnu)

set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
# The environment's own flags tune for processors of 2004, and would make this build differ from the native one.
set(CMAKE_C_FLAGS "" CACHE STRING "")
set(CMAKE_CXX_FLAGS "-ffile-prefix-map=${CMAKE_SOURCE_DIR}/= -ffile-prefix-map=${CONDOR_POLICY_BUNDLE_FROM}/=" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "" CACHE STRING "")

# Nothing may come from this machine's own libraries, which need its glibc.
set(CMAKE_FIND_ROOT_PATH ${CONDOR_POLICY_BUNDLE_FROM} ${CONDOR_POLICY_BUNDLE_FROM}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_PREFIX_PATH ${CONDOR_POLICY_BUNDLE_FROM})
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${CONDOR_POLICY_BUNDLE_FROM}/lib/pkgconfig)
