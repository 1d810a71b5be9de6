cmake_minimum_required(VERSION 3.22)
project(condor-policy VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_SANITIZE "-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")

option(CONDOR_POLICY_WERROR "Treat compiler warnings as errors" OFF)
option(CONDOR_POLICY_FUZZ "Build the fuzzer; needs clang and the build type Sanitize" OFF)
if(CONDOR_POLICY_FUZZ)
  add_compile_options(-O1 -fsanitize=fuzzer-no-link)
endif()
# Most of a file's compile time is standard headers, so files are compiled in batches.
option(CMAKE_UNITY_BUILD "Compile the files of a folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
include(CTest)

include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

# Every folder with a CMakeLists.txt is a library that names the ones it may include.
file(GLOB libraries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  engine/*/CMakeLists.txt engine/*/*/CMakeLists.txt lint/CMakeLists.txt lint/*/CMakeLists.txt rules/CMakeLists.txt rules/*/CMakeLists.txt
  explain/*/CMakeLists.txt editor/CMakeLists.txt cli/CMakeLists.txt)
foreach(library ${libraries})
  get_filename_component(folder ${library} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
if(BUILD_TESTING)
  add_subdirectory(testdata/cases)
  add_subdirectory(tools/fuzz)
endif()

include(cmake/Install.cmake)
