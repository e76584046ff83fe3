// Single stages, so that tests can hold each against its oracle and benchmarks can time it alone.
#include <pybind11/eigen.h>

#include "arrays.hpp"
#include "base/cpus.hpp"
#include "base/internals.hpp"
#include "kernels/matrices.hpp"
#include "matte/edge_input.hpp"
#include "methods/metric_learning.hpp"
#include "methods/sets.hpp"
#include "methods/svm.hpp"
#include "render/guided_filter.hpp"
#include "scene/distances.hpp"
#include "scene/objectness.hpp"
#include "scene/pooling.hpp"
#include "scene/scene.hpp"
#include "scene/segments.hpp"
#include "scene/spectral_residual.hpp"

namespace ifisl::python {
namespace {

using Array = py::array_t<float, py::array::c_style | py::array::forcecast>;

Array to_array(const Plane& plane) { return Array({plane.height, plane.width}, plane[0]); }

Plane to_padded_plane(const Array& array) {
  Plane plane(padded(side(array, 1)), side(array, 0), 0);
  for (int y = 0; y < plane.height; ++y) std::copy_n(array.data(y), array.shape(1), plane[y]);
  return plane;
}

template <std::size_t kCount>
py::list to_arrays(const std::array<Plane, kCount>& planes) {
  py::list arrays;
  for (const Plane& plane : planes) arrays.append(to_array(plane));
  return arrays;
}

}  // namespace

void bind_internals(py::module_ module) {
  module.def("instruction_sets", [] {
    std::vector<std::string> names;
    for (int i = 0; simd::supported(i); ++i) names.push_back(simd::supported(i)->name);
    return names;
  });
  module.def("instruction_set", [] { return simd::kernels().name; });
  module.def("use_instruction_set", [](std::string_view name) {
    for (int i = 0; simd::supported(i); ++i) {
      if (name == simd::supported(i)->name) return simd::use(*simd::supported(i));
    }
    fail(ErrorCode::invalid_argument, "this CPU does not run '", name, "'");
  });
  module.def("cgroup_quota", &cgroup_quota);

  module.def("heads", [](const Scene& scene) { return to_array(Internals::data(scene)->heads); });
  module.def("expected_iou", [](const Scene& scene) { return Internals::data(scene)->expected_iou; });

  py::class_<WorkingImage>(module, "WorkingImage")
      .def(py::init([](const py::array& pixels) {
        const PixelReader reader(image_view(pixels, false));
        const Size size{padded(reader.width()), reader.height()};
        return make_working_image(make_network_input(reader, size), size);
      }))
      .def_property_readonly("lab", [](const WorkingImage& image) { return to_arrays(image.lab); })
      .def("superpixels",
           [](const WorkingImage& image, const Parameters& p) { return find_superpixels(image.lab, p); })
      .def("multiscale_saliency",
           [](const WorkingImage& image) { return to_array(multiscale_saliency(image.rgb)); })
      .def("segments",
           [](const WorkingImage& image, float scale, int least_size) {
             return py::array_t<int>({image.height(), image.width()},
                                     find_segments(image.rgb, scale, least_size).of.data());
           })
      .def("window_objectness",
           [](const WorkingImage& image, const Parameters& p) {
             return to_array(find_objectness({}, image, p).map);
           })
      .def("guided_filter", [](const WorkingImage& image, const Array& map, int radius, float epsilon) {
        require(side(map, 0) == image.height() && side(map, 1) == image.width(),
                "the map must have the image's size");
        require(radius >= 1 && radius <= simd::kPad, "the radius must be from 1 to ", simd::kPad);
        const Plane values = to_padded_plane(map);
        return to_arrays(guided_filter(values, image.rgb, near_edges(values, 2 * radius), radius, epsilon));
      });

  py::class_<Superpixels>(module, "Superpixels")
      .def_property_readonly("labels",
                             [](const Superpixels& superpixels) { return copy_of(grid_of(superpixels)); })
      .def("neighbours",
           [](const Superpixels& superpixels, int i) {
             return std::vector<int>(superpixels.neighbours[i].begin(), superpixels.neighbours[i].end());
           })
      .def("pool",
           [](const Superpixels& superpixels, const py::array& map) {
             return to_array(pool(features_of({{"deep", map}}).deep, superpixels));
           })
      .def("distances",
           [](const Superpixels& superpixels, const std::map<std::string, py::array>& outputs,
              const Parameters& p) {
             return to_array(measure_distances(features_of(outputs), superpixels, p).mixed);
           })
      .def("set_kernel", [](const Superpixels& superpixels, const std::vector<int>& centres,
                            const TrainingSet& samples, const Array& kernel) {
        return set_kernel(centres, samples, superpixels, to_padded_plane(kernel));
      });

  // For training: the edge network's input for a whole picture. `alpha` and `softness` run 0..255.
  module.def(
      "edge_clues", [](const py::array& pixels, const Array& alpha, const Array& softness, int cell_side) {
        const PixelReader reader(image_view(pixels, false));
        const Size size{reader.width(), reader.height()};
        const auto plane = [&](const Array& levels) {
          require(side(levels, 0) == size.height && side(levels, 1) == size.width,
                  "the planes must have the pixels' size");
          return plane_of({levels.data(), size.height, size.width, 1});
        };
        require(cell_side > 0 && cell_side <= std::min(size.width, size.height), "the cells do not fit");
        const Colours rgb = planes_of(make_network_input(reader, size).rgb);
        const SureColours sure = find_sure_colours(rgb, plane(alpha), cell_side);
        py::array_t<std::uint8_t> clues({size.height, size.width, kEdgeClues});
        write_edge_clues(rgb, plane(alpha), plane(softness), sure,
                         Enlarger(sure.cells(), size, {0, 0, size.width, size.height}), clues.mutable_data());
        return clues;
      });

  module.def("classify_by_svm", [](const Array& kernel, const TrainingSet& samples, float cost) {
    return classify_by_svm(to_padded_plane(kernel), samples, cost);
  });
  module.def("learn_metric",
             [](const Eigen::MatrixXd& point_kernel, const Eigen::VectorXd& point_labels,
                const Eigen::MatrixXd& set_kernel, const Eigen::VectorXd& set_labels, const Parameters& p) {
               const Projections w = learn_metric({point_kernel, point_labels}, {set_kernel, set_labels}, p);
               return std::pair(w.points, w.sets);
             });
}

}  // namespace ifisl::python
