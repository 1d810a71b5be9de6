# The toolchain and libraries of the portable build. The sysroot decides the oldest glibc that the program runs on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=12  # as in Debian 12, whose g++ builds the tests
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - pkg-config
  - patchelf
  - rpm-tools
  - cli11=2
  - libz3=4.16
  - llvmdev=22
  - nlohmann_json=3
  - pcre2
  - pugixml
  - yaml
  - zlib
  - zstd
