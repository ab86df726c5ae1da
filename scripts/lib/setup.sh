# Shared by the scripts: installs what is missing, and builds. Sourced from the repository's root.
# shellcheck shell=bash

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt here, so these are taken to be installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt: ${missing[*]}" >&2
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

provide_kokkos() {
  [[ -f .deps/kokkos/.complete || -f build/build.ninja ]] && return
  rm -rf .deps/kokkos-probe
  cmake -S scripts/lib/kokkos-probe -B .deps/kokkos-probe -G Ninja &>/dev/null && return
  echo "Building Kokkos with OpenMP into .deps/kokkos, from the distribution's trilinos sources" >&2
  scripts/lib/build-kokkos .deps/kokkos
  touch .deps/kokkos/.complete
}

# Usage: build TARGET [CMAKE OPTION...]
build() {
  local target=$1
  shift
  install_packages g++ cmake ninja-build pkg-config dpkg-dev libhdf5-dev libyaml-cpp-dev libcli11-dev libfmt-dev \
    nlohmann-json3-dev libxxhash-dev libdeflate-dev liblzf-dev libblosc-dev libzstd-dev libutfcpp-dev libstb-dev \
    libsleef-dev mpi-default-dev mpi-default-bin catch2 libmpfr-dev
  provide_kokkos
  if [[ ! -f build/build.ninja || $# -gt 0 ]]; then
    local options=()
    # Debian's shared HDF5 loads 30 libraries for reading over the network, which takes a third of a small job's time.
    [[ -f build/build.ninja || ! -f /etc/debian_version ]] || options=(-DSCATTER_STATIC_HDF5=ON)
    cmake --preset default --log-level=WARNING "${options[@]}" "$@" >/dev/null
  fi
  cmake --build build --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}

# Usage: python_environment FOLDER REQUIREMENTS_FILE...
python_environment() {
  local folder=$1 file options=()
  shift
  cat "$@" | cmp -s - "$folder/requirements.txt" && return
  install_packages python3-venv python3-dev
  echo "Installing with pip into $folder: $(cat "$@" | xargs)" >&2
  for file in "$@"; do options+=(-r "$file"); done
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "${options[@]}"
  cat "$@" >"$folder/requirements.txt"
}
