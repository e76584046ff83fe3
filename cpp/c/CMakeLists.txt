# The C API adds no library: each half joins the C++ library that it wraps.
target_sources(ifisl PRIVATE status.cpp geometry.cpp job.cpp model.cpp result.cpp)
set_source_files_properties(status.cpp TARGET_DIRECTORY ifisl PROPERTIES
  COMPILE_DEFINITIONS IFISL_VERSION="${PROJECT_VERSION}")
if(TARGET ifisl_onnx)
  target_sources(ifisl_onnx PRIVATE detector.cpp)
endif()
