# No fused multiply-adds, so that every instruction set rounds alike. The other two let loops vectorise.
add_compile_options(${gnu}-ffp-contract=off ${gnu}-fno-math-errno ${gnu}-fno-trapping-math)

# The folders are layers: each includes only those listed before it.
add_library(ifisl
  base/cpus.cpp base/recycler.cpp
  kernels/dispatch.cpp kernels/matrices.cpp
  image/margins.cpp image/pixels.cpp image/resampling.cpp image/working_image.cpp
  model/container.cpp model/format_1.cpp model/model_file.cpp model/parameters.cpp model/roles.cpp
  scene/attention.cpp scene/distances.cpp scene/objectness.cpp scene/pooling.cpp scene/scene.cpp
  scene/segments.cpp scene/spectral_residual.cpp scene/superpixels.cpp scene/windows.cpp
  solve/calibration.cpp solve/ifisl.cpp solve/metric_learning.cpp solve/point_to_set.cpp solve/priors.cpp
  solve/proposals.cpp solve/rules.cpp solve/samples.cpp solve/sets.cpp solve/smoothing.cpp solve/solve.cpp
  solve/svm.cpp
  matte/close_up.cpp matte/edge_input.cpp matte/format_2.cpp matte/mask_input.cpp matte/matting.cpp
  matte/sure_colours.cpp matte/tiles.cpp output/matte.cpp
  output/camera.cpp output/faces.cpp output/gaze.cpp output/heads.cpp output/merit.cpp output/reframer.cpp
  output/crop.cpp output/cuts.cpp output/cutout.cpp output/edges.cpp output/location.cpp output/guided_filter.cpp
  output/outline.cpp output/snapping.cpp output/rendering.cpp output/result.cpp output/stream.cpp
  output/backdrop.cpp output/bounds.cpp output/colour_field.cpp output/foreground.cpp output/layers.cpp
  scene/regions.cpp scene/second_look.cpp
  solve/belief.cpp solve/box.cpp solve/clicks.cpp solve/guidance.cpp solve/hints.cpp solve/influence.cpp
  solve/subject.cpp
  output/confidence.cpp output/pins.cpp
  job.cpp)
add_library(ifisl::ifisl ALIAS ifisl)
target_compile_features(ifisl PUBLIC cxx_std_17)
target_include_directories(ifisl PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> PRIVATE .)
# By its headers alone, so that an installed library does not ask hosts for Eigen.
target_include_directories(ifisl SYSTEM PRIVATE
  $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(ifisl PRIVATE EIGEN_DONT_PARALLELIZE)

function(add_kernels name)
  add_library(ifisl_${name} OBJECT kernels/kernels.cpp)
  target_include_directories(ifisl_${name} PRIVATE .)
  target_compile_definitions(ifisl_${name} PRIVATE IFISL_KERNELS=${name})
  list(TRANSFORM ARGN PREPEND "${gnu}")
  target_compile_options(ifisl_${name} PRIVATE ${ARGN})
  target_sources(ifisl PRIVATE $<TARGET_OBJECTS:ifisl_${name}>)
endfunction()

add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" IFISL_X86)
if(IFISL_X86)
  add_kernels(avx2 -mavx2)
  add_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  target_compile_definitions(ifisl PRIVATE IFISL_X86_KERNELS)
endif()
