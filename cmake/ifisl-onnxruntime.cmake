# Defines ifisl::onnxruntime if ONNX Runtime's library is found. The runtime's own CMake package is not used:
# some releases have none, and conda-forge's names a folder that does not hold the headers.
find_library(IFISL_ONNXRUNTIME_LIBRARY onnxruntime PATH_SUFFIXES lib64 PATHS ${ifisl_onnxruntime_fallback})
get_filename_component(IFISL_ONNXRUNTIME_DIR "${IFISL_ONNXRUNTIME_LIBRARY}" DIRECTORY)

if(IFISL_ONNXRUNTIME_LIBRARY AND NOT TARGET ifisl::onnxruntime)
  add_library(ifisl::onnxruntime UNKNOWN IMPORTED)
  # The directory is for conda-forge's build, which needs the newer libstdc++ that lies beside it.
  set_target_properties(ifisl::onnxruntime PROPERTIES
    IMPORTED_LOCATION "${IFISL_ONNXRUNTIME_LIBRARY}"
    INTERFACE_LINK_DIRECTORIES "${IFISL_ONNXRUNTIME_DIR}")
endif()
