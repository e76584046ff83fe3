# No fused multiply-adds, so that every instruction set rounds alike. The other two let loops vectorise.
add_compile_options(${gnu}-ffp-contract=off ${gnu}-fno-math-errno ${gnu}-fno-trapping-math)

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
list(FILTER sources EXCLUDE REGEX "kernels/kernels.cpp$") # it is compiled once for each instruction set
add_library(ifisl ${sources})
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
