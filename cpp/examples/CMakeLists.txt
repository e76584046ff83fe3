# A project of its own: copy this folder to start a host.
cmake_minimum_required(VERSION 3.21)
project(ifisl_examples LANGUAGES C CXX)

if(NOT TARGET ifisl::onnx)
  find_package(ifisl 0.1 REQUIRED COMPONENTS onnx)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_executable(photo photo.cpp)
target_link_libraries(photo PRIVATE ifisl::onnx PkgConfig::stb)

add_executable(frames frames.cpp)
target_link_libraries(frames PRIVATE ifisl::onnx)

add_executable(crop crop.c)
target_link_libraries(crop PRIVATE ifisl::onnx PkgConfig::stb)
set_target_properties(crop PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
