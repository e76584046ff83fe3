find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.1 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp pickling.cpp)
target_include_directories(_core PRIVATE ../src)
target_link_libraries(_core PRIVATE ifisl)
set_source_files_properties(pickling.cpp PROPERTIES COMPILE_DEFINITIONS IFISL_VERSION="${PROJECT_VERSION}")
if(MINGW)
  target_link_options(_core PRIVATE -static) # Python does not look for the compiler's DLLs on PATH
endif()
if(IFISL_INTERNALS)
  target_sources(_core PRIVATE internals.cpp)
  set_source_files_properties(internals.cpp PROPERTIES COMPILE_OPTIONS -O1) # glue, and slow to compile
  target_compile_definitions(_core PRIVATE IFISL_INTERNALS)
  target_link_libraries(_core PRIVATE Eigen3::Eigen)
endif()

install(TARGETS _core DESTINATION ifisl_fast)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/onnx_models/ DESTINATION ifisl_fast/onnx_models)
