# shellcheck shell=bash
# The Debian and Ubuntu packages that the scripts here need, and how to get those that are missing.
# shellcheck disable=SC2034  # the lists are for the scripts that source this file

tool_packages=(cmake g++ git ninja-build pkg-config)
library_packages=(
  gemmi-dev libbenchmark-dev libboost-iostreams-dev libcbf-dev libcli11-dev libcpp-httplib-dev
  libeigen3-dev libfmt-dev libhdf5-dev libisal-dev liblz4-dev libmsgpack-cxx-dev libpng-dev
  librandom123-dev libtomlplusplus-dev libutfcpp-dev libxxhash-dev nlohmann-json3-dev tao-pegtl-dev
  zlib1g-dev
)
build_packages=("${tool_packages[@]}" "${library_packages[@]}")
kokkos_packages=(libtrilinos-kokkos-dev)
test_packages=(
  clang-tidy iproute2 libgmock-dev libgtest-dev libopenmpi-dev openmpi-bin python3-dev python3-venv
  shellcheck "${kokkos_packages[@]}"
)
# For the sanitizers, OpenMP's offload and the HIP port.
clang_packages=(
  clang-19 clang-tools-19 hipcc libamdhip64-dev libclang-rt-19-dev libomp-19-dev lld-19
  llvm-19 rocm-device-libs
)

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

# install_from_conda_forge FOLDER PACKAGE...: does nothing if the folder is complete.
install_from_conda_forge() {
  local folder=$1 installer
  [[ ! -e $folder/.complete ]] || return 0
  installer=$(type -P "${MAMBA_EXE:-micromamba}" micromamba mamba "${CONDA_EXE:-conda}" | head -n 1) || true
  if [[ -z $installer ]]; then
    echo "Installing ${*:2} needs micromamba, mamba or conda on PATH." >&2
    return 1
  fi
  echo "Installing ${*:2} into $folder"
  rm -rf "$folder"
  "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
    "${@:2}" && touch "$folder/.complete"
}

# unpack_packages FOLDER ARCHITECTURE SUITE PACKAGE...: puts Debian's packages, with all that they
# depend on, into FOLDER/root. It needs no root and changes nothing else.
unpack_packages() {
  local folder=$1 architecture=$2 suite=$3 mirror package link
  [[ ! -e $folder/.complete ]] || return 0
  echo "Unpacking Debian's $suite for $architecture into $folder" >&2
  rm -rf "$folder"
  mkdir -p "$folder"/{lists,debs}/partial "$folder"/root/usr/{bin,lib,lib64}
  ln -s usr/{bin,lib,lib64} "$folder/root"
  touch "$folder/status"
  # shellcheck disable=SC2016  # the field is apt's
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$folder/sources.list"
  local apt=(apt-get -qq "-oAPT::Architecture"{,s}"=$architecture" "-oAPT::Sandbox::User=$(id -un)"
    "-oDir::Etc::SourceList=$folder/sources.list" -oDir::Etc::SourceParts=/dev/null
    "-oDir::State::Lists=$folder/lists" "-oDir::State::status=$folder/status"
    "-oDir::Cache::archives=$folder/debs" -oDir::Cache::{,src}pkgcache=)
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "${@:4}" >&2
  for package in "$folder"/debs/*.deb; do
    dpkg --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder/root"
  done
  find "$folder/root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$folder/root$(readlink "$link")")" "$link"
  done
  rm -r "$folder/debs"
  touch "$folder/.complete"
}
