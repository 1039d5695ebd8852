# shellcheck shell=bash
# Source this to have GCC 16 and CMake 4.4 on the PATH. Debian 12's own are older, so unless these
# are there already they are installed from conda-forge, which takes micromamba.

is_at_least() { [[ $(printf '%s\n' "$1" "$2" | sort --version-sort | head -n 1) == "$2" ]]; }

has_toolchain() {
  is_at_least "$(c++ -dumpversion 2>/dev/null)" 16 &&
    is_at_least "$(cmake --version 2>/dev/null | grep -Eom1 '[0-9.]{3,}')" 4.4
}

# Usage: install_toolchain FOLDER
install_toolchain() {
  if ! command -v micromamba >/dev/null; then
    echo "Whorl needs GCC 16 and CMake 4.4. Install them, or micromamba, which gets them." >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$1/gcc" --channel conda-forge gxx_impl_linux-64=16
  micromamba create --quiet --yes --prefix "$1/cmake" --channel conda-forge cmake=4.4

  # Whorl builds against Debian's libraries. Of conda-forge's it takes the C++ runtime alone.
  mkdir -p "$1/bin" "$1/runtime"
  ln -sf "$1"/gcc/lib/{libstdc++.so.6,libgcc_s.so.1} "$1/runtime"
  sed -i "s|-rpath $1/gcc/lib||" "$1"/gcc/lib/gcc/*/*/specs
  printf 'set(CMAKE_IGNORE_PREFIX_PATH "%s")\nset(CMAKE_BUILD_RPATH "%s")\n' \
    "$1/cmake" "$1/runtime" >"$1/toolchain.cmake"
  local name
  for name in cc c++; do
    printf '#!/bin/sh\nexec "%s" --sysroot=/ "$@"\n' \
      "$1/gcc/bin/x86_64-conda-linux-gnu-$name" >"$1/bin/$name"
    chmod +x "$1/bin/$name"
  done
  ln -sf "$1"/cmake/bin/{cmake,cpack,ctest} "$1/bin"
}

if ! has_toolchain; then
  whorl_toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/whorl/toolchain
  PATH=$whorl_toolchain/bin:$PATH
  export CMAKE_TOOLCHAIN_FILE=$whorl_toolchain/toolchain.cmake
  has_toolchain || install_toolchain "$whorl_toolchain"
fi
