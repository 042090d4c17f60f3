# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts here need, and how to get those that are missing.
# shellcheck disable=SC2034  # the lists are for the scripts that source this file

build_packages=(
  cmake g++ git ninja-build pkg-config
  gemmi-dev libbenchmark-dev libboost-iostreams-dev libcbf-dev libcli11-dev libcpp-httplib-dev
  libeigen3-dev libfmt-dev libhdf5-dev libisal-dev liblz4-dev libmsgpack-cxx-dev libpng-dev
  librandom123-dev libtomlplusplus-dev libutfcpp-dev libxxhash-dev nlohmann-json3-dev tao-pegtl-dev
  zlib1g-dev
)
test_packages=(
  clang-tidy libgmock-dev libgtest-dev libtrilinos-kokkos-dev python3-dev python3-venv
  shellcheck libopenmpi-dev openmpi-bin
)
# For the sanitizers and the HIP port.
clang_packages=(clang-19 hipcc libamdhip64-dev libclang-rt-19-dev libomp-19-dev rocm-device-libs)

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# As in cmake/Conda.cmake. Such a build has no use for the system's packages.
uses_conda() {
  [[ -n ${CONDA_PREFIX:-} && $(command -v "${CXX:-c++}") == "$CONDA_PREFIX"/* ]]
}

install_packages() {
  if uses_conda; then
    echo "Using the conda environment $CONDA_PREFIX. It must hold what environment.yml lists." >&2
    return
  fi
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on in the hope that you have the likes of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || sudo -v; }; then
      echo "Cannot install packages without root. Going on in the hope that you have: ${missing[*]}" >&2
      return
    fi
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}
