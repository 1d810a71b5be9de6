# Builds this checkout:  rattler-build build --recipe packaging/conda --output-dir build/conda
context:
  version: 0.1.0

package:
  name: condor-policy
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cmake -S . -B build-conda -G Ninja ${CMAKE_ARGS} -DBUILD_TESTING=OFF
    - cmake --build build-conda --parallel ${CPU_COUNT} --target condor-policy
    - cmake --install build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
  host:
    - cli11 2.*
    - libz3 4.16.*
    - llvmdev 22.*
    - nlohmann_json 3.*
    - pcre2
    - pugixml
    - yaml
    - zlib
    - zstd
  run:
    - ${{ pin_compatible('libz3', upper_bound='x.x') }}
  # LLVM's Support library is linked statically, and what it asks of zstd is never called.
  ignore_run_exports:
    from_package:
      - llvmdev
      - zstd

tests:
  - package_contents:
      bin:
        - condor-policy
      files:
        - share/man/man1/condor-policy.1
  - script:
      - test "$(condor-policy --version)" = "condor-policy ${{ version }}"
      - condor-policy lint --fail-on never $PREFIX/share/doc/condor-policy/testdata/example-pool | grep knob-typo

about:
  summary: Linter and explainer for HTCondor pool policy
  description: Reads a pool's configuration, ads and logs, and says what the pool will do and why.
  license: Apache-2.0
  license_file: LICENSE
