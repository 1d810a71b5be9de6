# Third-party libraries, each behind one target.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)

# Debian installs LLVM outside CMake's search path; its llvm-config knows where.
find_program(LLVM_CONFIG llvm-config)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --cmakedir OUTPUT_VARIABLE llvm_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(LLVM CONFIG REQUIRED HINTS ${llvm_hint})

add_library(dep_llvm INTERFACE)
target_include_directories(dep_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(dep_llvm INTERFACE LLVMSupport Threads::Threads)
# LLVMSupport lists shared libraries that we never call, and loading them would slow every start.
target_link_options(dep_llvm INTERFACE LINKER:--as-needed)

if(BUILD_TESTING)
  find_package(doctest CONFIG REQUIRED)
endif()
