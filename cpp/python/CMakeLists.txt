find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp internals.cpp)
target_include_directories(_core PRIVATE ../src)
target_link_libraries(_core PRIVATE ifisl Eigen3::Eigen)

install(TARGETS _core DESTINATION ifisl_fast)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/onnx_models/ DESTINATION ifisl_fast/onnx_models
  PATTERN training EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN *.py EXCLUDE)
