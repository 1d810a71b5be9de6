# As in ../environment.yml.
c_compiler_version: ["12"]
cxx_compiler_version: ["12"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
