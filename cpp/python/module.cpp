// The binding: it checks a buffer, releases the GIL and calls the core.
#include "arrays.hpp"
#include "model_file.hpp"

namespace ifisl::python {

void bind_internals(py::module_ module);

namespace {

using NoGil = py::call_guard<py::gil_scoped_release>;
using BoxTuple = std::tuple<int, int, int, int>;

BoxTuple to_tuple(const Box& box) { return {box.x, box.y, box.width, box.height}; }

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const bool model = error.code() == ErrorCode::bad_model || error.code() == ErrorCode::newer_model;
    const py::object model_error = py::module_::import("ifisl_fast.errors").attr("ModelError");
    PyErr_SetString(model ? model_error.ptr() : PyExc_ValueError, error.what());
  }
}

void bind_settings(py::module_& module) {
  py::class_<ModelInfo>(module, "ModelInfo")
      .def_property_readonly("preset", [](const ModelInfo& info) { return name_of(info.preset); })
      .def_readonly("backbone", &ModelInfo::backbone)
      .def_readonly("precision", &ModelInfo::precision)
      .def_readonly("outputs", &ModelInfo::outputs)
      .def_readonly("input_side", &ModelInfo::input_side)
      .def_readonly("keeps_aspect", &ModelInfo::keeps_aspect);
  module.def("read_model_info",
             [](std::string_view model) { return read_model_info(model.data(), model.size()); });
  module.def("model_checksum", &model_checksum);
  module.def("default_threads", &default_threads);

  py::class_<Parameters>(module, "Parameters")
      .def(py::init([](std::string_view preset, std::string_view method) {
        return Parameters::of(parse_preset(preset), parse_method(method));
      }))
      .def("set", &Parameters::set)
      .def("get", &Parameters::get);
  module.def("parameter_list", [] {
    py::list list;
    for (const ParameterInfo& info : parameter_list()) {
      const py::object examples[] = {py::bool_(), py::int_(), py::float_()};
      list.append(py::make_tuple(info.name, py::type::of(examples[static_cast<int>(info.kind)]), info.least,
                                 info.most, info.help));
    }
    return list;
  });
}

void bind_results(py::module_& module) {
  py::class_<Location>(module, "Location")
      .def_readonly("confidence", &Location::confidence)
      .def_property_readonly(
          "focus", [](const Location& location) { return std::pair(location.focus.x, location.focus.y); })
      .def_property_readonly("boxes",
                             [](const Location& location) {
                               std::vector<BoxTuple> boxes;
                               for (const Box& box : location.boxes) boxes.push_back(to_tuple(box));
                               return boxes;
                             })
      .def("crop_box", [](const Location& location, double aspect, const std::vector<BoxTuple>& protect) {
        std::vector<Box> regions;
        for (const auto& [x, y, width, height] : protect) regions.push_back({x, y, width, height});
        return to_tuple(location.crop_box(aspect, regions));
      });

  py::class_<Round>(module, "Round")
      .def_readonly("weights", &Round::weights)
      .def_readonly("coarse", &Round::coarse)
      .def_readonly("samples", &Round::samples)
      .def_readonly("removed", &Round::removed)
      .def_readonly("saliency", &Round::saliency);
  py::class_<Stages>(module, "Stages")
      .def_readonly("priors", &Stages::priors)
      .def_readonly("rounds", &Stages::rounds)
      .def_readonly("smoothed", &Stages::smoothed)
      .def_readonly("seconds", &Stages::seconds);

  py::class_<Result>(module, "Result")
      .def(py::init())
      .def("render",
           [](const Result& result, const py::array& pixels, bool bgr, py::array map) {
             const ImageView image = image_view(pixels, bgr);
             require(map.ndim() == 2 && (map.flags() & py::array::c_style),
                     "the map must be a packed 2-D array");
             const MapView view{map.mutable_data(), side(map, 1), side(map, 0), map.shape(1) * map.itemsize(),
                                sample_of(map)};
             const py::gil_scoped_release released;
             result.render(image, view);
           })
      .def("locate", &Result::locate, NoGil())
      .def("stages", &Result::stages, py::return_value_policy::copy)
      .def("superpixels", [](const Result& result) {
        const Labels labels = result.superpixels();
        return py::array_t<std::int32_t>({labels.height, labels.width}, labels.values.data());
      });
}

void bind_detection(py::module_& module) {
  py::class_<Stream>(module, "Stream").def(py::init<float>()).def("reset", &Stream::reset);

  py::class_<Job>(module, "Job")
      .def(py::init<const ModelInfo&, const Parameters&>())
      .def("prepare",
           [](Job& job, const py::array& pixels, bool bgr) {
             ImageView image = image_view(pixels, bgr);
             {
               const py::gil_scoped_release released;
               image = job.prepare(image);
             }
             return py::array_t<std::uint8_t>({1, image.height, image.width, 3},
                                              static_cast<const std::uint8_t*>(image.data));
           })
      .def("finish",
           [](Job& job, const std::map<std::string, py::array>& outputs, Result& result, Stream* stream) {
             const Features features = features_of(outputs);
             const py::gil_scoped_release released;
             job.finish(features, result, stream);
           });
}

}  // namespace
}  // namespace ifisl::python

PYBIND11_MODULE(_core, module) {
  using namespace ifisl::python;
  pybind11::register_local_exception_translator(translate);
  bind_settings(module);
  bind_results(module);
  bind_detection(module);
  bind_internals(module.def_submodule("internals", "Single stages, for tests and benchmarks."));
}
