# The libraries' versions, and what `cmake --install` writes: they, the headers, the models, a CMake package and .pc files.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libraries ifisl)
if(TARGET ifisl_onnx)
  list(APPEND libraries ifisl_onnx)
endif()
# Until 1.0, each minor version may change the ABI.
set_target_properties(${libraries} PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# With no NAME_EXPORTS macro, which nothing reads, a compiler cache serves both kinds of library.
set_target_properties(${libraries} PROPERTIES DEFINE_SYMBOL "")

if(NOT IFISL_INSTALL)
  return()
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ifisl)
set(models_dir ${CMAKE_INSTALL_DATADIR}/ifisl/models)
set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Paths in the .pc files are relative to the files, so the installed tree can be moved.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
# What a C compiler must add to link C++.
set(cxx_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_libraries INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(TRANSFORM cxx_libraries PREPEND -l)
list(JOIN cxx_libraries " " cxx_libraries)

foreach(library IN LISTS libraries)
  install(TARGETS ${library} EXPORT ${library}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${library}-targets NAMESPACE ifisl:: DESTINATION ${package_dir})
  string(REPLACE _ - pc ${library}.pc)
  configure_file(cmake/${pc}.in ${pc} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc} DESTINATION ${pc_dir})
endforeach()

configure_package_config_file(cmake/ifisl-config.cmake.in ifisl-config.cmake INSTALL_DESTINATION ${package_dir}
  PATH_VARS models_dir)
# A host that asks for an earlier version is compiled against this one, so the ABI does not matter here.
write_basic_package_version_file(ifisl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ifisl-config.cmake ${PROJECT_BINARY_DIR}/ifisl-config-version.cmake
  cmake/ifisl-onnxruntime.cmake DESTINATION ${package_dir})
install(DIRECTORY cpp/include/ifisl TYPE INCLUDE)
foreach(preset fast quality studio)
  install(FILES onnx_models/${preset}/int8.onnx DESTINATION ${models_dir} RENAME ${preset}.onnx)
endforeach()
install(FILES LICENSE TYPE DOC)
install(DIRECTORY licenses TYPE DOC)
