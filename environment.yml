# All that ci/quickstart and ci/test need, without root. See docs/install.md.
name: braggbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - binutils
  - c-compiler
  - cmake>=3.23
  - cxx-compiler
  - git
  - gxx=15
  - ninja
  - pkg-config
  # Libraries. Those that change their interfaces are held to the series that was tested.
  - benchmark
  - cbflib
  - cli11=2.7
  - cpp-httplib
  - eigen=5
  - fmt=12
  - gemmi=0.7
  - hdf5=1.14
  - isa-l
  - libboost-devel
  - libpng
  - lz4-c
  - msgpack-cxx
  - nlohmann_json=3
  - tomlplusplus=3
  - utfcpp
  - xxhash
  - zlib
  # Campaigns. Leave it out to build with a cluster's own MPI.
  - openmpi
  # Tests and linters
  - clang-22  # for the headers that clang-tidy needs
  - clang-tools=22
  - gmock
  - gtest
  - python
  - shellcheck
