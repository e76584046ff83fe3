// NumPy arrays as the core's views.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "base/errors.hpp"
#include "ifisl/ifisl.hpp"

namespace ifisl::python {

namespace py = pybind11;

inline int side(const py::array& array, int axis) {
  return static_cast<int>(std::min<py::ssize_t>(array.shape(axis), INT32_MAX));
}

inline Sample sample_of(const py::array& array) {
  if (py::isinstance<py::array_t<std::uint8_t>>(array)) return Sample::u8;
  if (py::isinstance<py::array_t<std::uint16_t>>(array)) return Sample::u16;
  require(py::isinstance<py::array_t<float>>(array), "arrays must be uint8, uint16 or float32");
  return Sample::f32;
}

inline ImageView image_view(const py::array& pixels, bool bgr) {
  require(pixels.ndim() == 3 && pixels.shape(2) >= 1 && pixels.shape(2) <= 4,
          "pixels must be (height, width, 1 to 4)");
  const Layout layouts[] = {Layout::grey, Layout::grey_alpha, bgr ? Layout::bgr : Layout::rgb,
                            bgr ? Layout::bgra : Layout::rgba};
  return {
      pixels.data(),     side(pixels, 1),   side(pixels, 0),  pixels.strides(0), layouts[pixels.shape(2) - 1],
      sample_of(pixels), pixels.strides(1), pixels.strides(2)};
}

inline MapView map_view(const py::array& map) {
  require(map.ndim() == 2 && (map.flags() & py::array::c_style), "the map must be a packed 2-D array");
  return {const_cast<void*>(map.data()), side(map, 1), side(map, 0), map.shape(1) * map.itemsize(),
          sample_of(map)};
}

inline CutoutView cutout_view(py::array& cutout, bool bgr) {
  require(cutout.flags() & py::array::c_style, "the cut-out must be a packed array");
  const ImageView view = image_view(cutout, bgr);
  return {cutout.mutable_data(), view.width,
          view.height,           cutout.shape(1) * cutout.shape(2) * cutout.itemsize(),
          view.layout,           view.sample};
}

inline py::array copy_of(const FeatureMap& map) {
  return py::array(map.sample == Sample::u8 ? py::dtype::of<std::uint8_t>() : py::dtype::of<float>(),
                   {1, map.height, map.width, map.channels}, map.data);
}

inline py::array copy_of(const SuperpixelGrid& grid) {
  return py::array_t<std::int32_t>({grid.height, grid.width}, grid.values.data());
}

inline Features features_of(const std::map<std::string, py::array>& outputs) {
  Features features;
  for (const auto& [name, array] : outputs) {
    require(array.ndim() == 4 && array.shape(0) == 1 && (array.flags() & py::array::c_style),
            "the network's '", name, "' output must be packed (1, height, width, channels)");
    features[name] = {array.data(), side(array, 1), side(array, 2), side(array, 3), sample_of(array)};
  }
  return features;
}

}  // namespace ifisl::python
