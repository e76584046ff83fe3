# Set-up and steps that .ci/run and .ci/release share. They need Debian or Ubuntu, python3.14 and micromamba.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
python_version=$(<.python-version)
work=$root/build/ci
onnxruntime=${IFISL_CI_ONNXRUNTIME:-$work/onnxruntime}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

export CMAKE_BUILD_PARALLEL_LEVEL=$jobs CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache
# Builds at one depth, with the same flags, share the core's objects through ccache.
export CCACHE_BASEDIR=$root
pip_builds=(SKBUILD_BUILD_DIR=build/ci/wheel SKBUILD_CMAKE_DEFINE=IFISL_WERROR=ON)
export PATH=$work/venv/bin:$PATH

# Runs each named function, step_NAME, and says how long it took.
run_steps() {
  local name start
  for name; do
    declare -F "step_$name" >/dev/null || {
      echo "There is no step '$name'. The steps are: $(compgen -A function step_ | cut -c6- | xargs)" >&2
      exit 2
    }
  done
  for name; do
    echo "==== $name"
    start=$SECONDS
    "step_$name"
    echo "==== $name passed in $((SECONDS - start)) s"
  done
}

apt_install() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u) != installed ]]; then
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
  fi
}

conda_install() { # FOLDER PACKAGE...
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

install_package() { # PIP_COMMAND...
  rm -rf "$work/wheel"
  env "${pip_builds[@]}" IFISL_INTERNALS=ON "$@"
}

step_system() {
  apt_install ccache chromium cmake curl doctest-dev ffmpeg g++ git libcxxopts-dev libeigen3-dev libstb-dev ninja-build \
    pkg-config
  [[ -e $onnxruntime/lib/libonnxruntime.so ]] || conda_install "$onnxruntime" 'onnxruntime-cpp>=1.24[build=*cpu*]'
}

step_venv() {
  rm -rf "$work/venv"
  hash -r
  "python$python_version" -m venv "$work/venv"
  hash -r
  # torch and its CUDA libraries are gigabytes, which uv fetches and unpacks in parallel.
  pip install --quiet uv
  uv pip install --quiet --python "$work/venv" --requirements .ci/requirements.txt \
    --requirements pyproject.toml --extra test --extra train
  # An oracle of the measures. It pins old libraries, but runs on the latest.
  uv pip install --quiet --python "$work/venv" --no-deps PySODMetrics
  install_package pip install .
  python -c 'from ifisl_fast._core import internals' # or the oracles would skip
}

build() { # NAME CMAKE_OPTION...
  cmake -S . -B "$work/$1" -DCMAKE_PREFIX_PATH="$onnxruntime" -DIFISL_WERROR=ON -DIFISL_ONNX=ON "${@:2}"
  cmake --build "$work/$1"
}

run_ctest() { # NAME CTEST_OPTION...
  ctest --test-dir "$work/$1" --output-on-failure --no-tests=error --parallel "$jobs" "${@:2}"
}

# Installs a build, moves it, and builds a copy of the examples against it, with no Eigen to be found.
install_hosts() { # NAME
  rm -rf "$work/$1-installed" "$work/$1-hosts"
  cmake --install "$work/$1" --prefix "$outside/$1-installed"
  mv "$outside/$1-installed" "$work"
  cp -r cpp/examples "$outside/$1-examples"
  cmake -S "$outside/$1-examples" -B "$work/$1-hosts" --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_PREFIX_PATH="$work/$1-installed;$onnxruntime" -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON
  cmake --build "$work/$1-hosts"
}
