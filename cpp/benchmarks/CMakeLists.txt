find_package(cxxopts REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_executable(ifisl_benchmark benchmark.cpp)
target_compile_definitions(ifisl_benchmark PRIVATE CXXOPTS_NO_REGEX)
target_link_libraries(ifisl_benchmark PRIVATE ifisl::onnx cxxopts::cxxopts PkgConfig::stb)
