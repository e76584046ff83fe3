# Sets up MinGW-w64, and Wine with Windows's own builds of Python, ONNX Runtime and the package's requirements.
# shellcheck shell=bash disable=SC2034,SC2154
apt_install g++-mingw-w64-x86-64-posix wine wine64

kit=$work/windows-kit
site=$kit/site
runtime=$site/onnxruntime/capi

rm -rf "$kit"
conda_install "$kit/python" --platform win-64 "python=$python_version" python-gil
# pyvips comes as source alone, and is plain Python.
pip install --quiet --no-compile --no-deps --target "$site" pyvips
python - >"$kit/requirements.txt" <<'EOF'
import pathlib, tomllib
project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
needed = project["dependencies"] + project["optional-dependencies"]["video"]
print(*(line for line in needed if not line.startswith("pyvips>")), sep="\n")
EOF
# pip takes the markers of this system, so it overlooks colorama and tzdata.
pip install --quiet --no-compile --no-warn-conflicts --target "$site" --platform win_amd64 \
  --only-binary :all: --requirement "$kit/requirements.txt" colorama pytest scipy tzdata
x86_64-w64-mingw32-gcc-posix -shared .ci/wine-prng.c -o "$kit/python/bcryptprimitives.dll"

# doctest's own package would put Linux's /usr/include on the path.
mkdir -p "$kit/doctest"
cp -r /usr/include/doctest "$kit/doctest"
cat >"$kit/doctest/doctest-config.cmake" <<'EOF'
add_library(doctest::doctest INTERFACE IMPORTED)
target_include_directories(doctest::doctest INTERFACE ${CMAKE_CURRENT_LIST_DIR})
EOF

mingw=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix
  -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix -DEigen3_DIR=/usr/share/eigen3/cmake)
windows_tests=(-DIFISL_TESTS=ON -DCMAKE_CROSSCOMPILING_EMULATOR=wine -Ddoctest_DIR="$kit/doctest"
  -DIFISL_ONNXRUNTIME_LIBRARY="$runtime/onnxruntime.dll")

WINEPATH="$kit/python;$kit/python/Library/bin;$runtime"
for library in libstdc++-6.dll libwinpthread-1.dll; do
  WINEPATH+=";$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$library)")"
done
# NumPy needs Microsoft's C runtime, which comes with Python. Without a debugger, a crash ends the test.
export WINEPATH WINEPREFIX=$outside/wine WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe,mscoree,mshtml=d'
export LC_ALL=C.UTF-8
echo "Z:$site" >"$kit/python/Lib/site-packages/site.pth"
wine winecfg -v win10

# Through pipes, the one kind of standard stream that Wine hands to Python dependably.
windows_pytest() { : | wine "$kit/python/python.exe" -m pytest --quiet -p no:cacheprovider "$@" 2>&1 | cat; }
