// The binding: it checks a buffer, releases the GIL and calls the core.
#include "arrays.hpp"
#include "image/working_image.hpp"
#include "matte/mask_input.hpp"
#include "model/container.hpp"
#include "model/format_1.hpp"
#include "model/model_file.hpp"
#include "model/roles.hpp"
#include "pickling.hpp"
#include "stream/cuts.hpp"

namespace ifisl::python {

void bind_internals(py::module_ module);

namespace {

using NoGil = py::call_guard<py::gil_scoped_release>;
using BoxTuple = std::tuple<int, int, int, int>;
using PointPairs = std::vector<std::pair<double, double>>;

BoxTuple to_tuple(const Box& box) { return {box.x, box.y, box.width, box.height}; }

std::optional<BoxTuple> to_tuple(const std::optional<Box>& box) {
  return box ? std::optional(to_tuple(*box)) : std::nullopt;
}

std::vector<BoxTuple> to_tuples(const std::vector<Box>& boxes) {
  std::vector<BoxTuple> tuples;
  for (const Box& box : boxes) tuples.push_back(to_tuple(box));
  return tuples;
}

Hints make_hints(const PointPairs& keep, const PointPairs& remove, const std::optional<BoxTuple>& box,
                 int width, int height) {
  Hints hints{{}, {}, {}, width, height};
  for (const auto& [x, y] : keep) hints.keep.push_back({x, y});
  for (const auto& [x, y] : remove) hints.remove.push_back({x, y});
  if (box) hints.box = std::apply([](auto... sides) { return Box{sides...}; }, *box);
  return hints;
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const bool model = error.code() == ErrorCode::bad_model || error.code() == ErrorCode::newer_model;
    const py::object model_error = py::module_::import("ifisl_fast.errors").attr("ModelError");
    PyErr_SetString(model ? model_error.ptr() : PyExc_ValueError, error.what());
  }
}

template <typename T>
auto pickled() {
  return py::pickle([](const T& value) { return py::bytes(to_bytes(value)); },
                    [](const py::bytes& bytes) { return from_bytes<T>(std::string_view(bytes)); });
}

// Runs one of a job's calls. Gives None, or its request as (graph, inputs by role).
template <typename Call>
py::object request_from(Job& job, Call call) {
  const Request* request;
  {
    const py::gil_scoped_release released;
    request = call();
  }
  if (!request) return py::none();
  py::dict inputs;
  for (std::size_t i = 0; i < request->inputs.size(); ++i)
    inputs[job.model().graphs[request->graph].inputs[i].role.c_str()] = copy_of(request->inputs[i]);
  return py::make_tuple(request->graph, inputs);
}

void bind_limits(py::module_& module) {
  module.attr("MODEL_FORMAT") = kModelFormat;
  module.attr("FACT_PREFIX") = kFactPrefix;
  module.attr("FURTHER_MODEL_FIELD") = kFurtherModelField;
  module.attr("MAX_MODEL_BYTES") = kMaxModelBytes;
  module.attr("MAX_THREADS") = kMaxThreads;
  module.attr("MAX_HINT_POINTS") = kMaxHintPoints;
  module.attr("MAX_PIXELS") = Parameters().max_pixels;
  module.attr("METHODS") = py::make_tuple(name_of(Method::ifisl), name_of(Method::point_to_set));
  module.def("usable_cpus", &usable_cpus);
  module.def("default_threads", &default_threads);
}

void bind_models(py::module_& module) {
  py::class_<Parameters>(module, "Parameters")
      .def(py::init([](std::string_view method) { return Parameters::defaults(parse_method(method)); }))
      .def("set", &Parameters::set)
      .def("get", &Parameters::get);
  module.def("parameter_list", [] {
    const py::object examples[] = {py::bool_(), py::int_(), py::float_()};
    const char* const groups[] = {"user", "paper", "tuned"};
    py::list list;
    for (const ParameterInfo& info : parameter_list()) {
      list.append(py::make_tuple(info.name, py::type::of(examples[static_cast<int>(info.kind)]), info.least,
                                 info.most, info.help, groups[static_cast<int>(info.group)]));
    }
    return list;
  });

  py::class_<GraphInfo>(module, "GraphInfo")
      .def_readonly("role", &GraphInfo::role)
      .def_readonly("used", &GraphInfo::used)
      .def_readonly("offset", &GraphInfo::offset)
      .def_readonly("size", &GraphInfo::size)
      .def_readonly("outputs", &GraphInfo::outputs);
  py::class_<ModelInfo>(module, "ModelInfo")
      .def_property_readonly("preset", [](const ModelInfo& info) { return info.preset.name; })
      .def_readonly("backbone", &ModelInfo::backbone)
      .def_readonly("precision", &ModelInfo::precision)
      .def_readonly("outputs", &ModelInfo::outputs)
      .def_readonly("input_side", &ModelInfo::input_side)
      .def_readonly("keeps_aspect", &ModelInfo::keeps_aspect)
      .def_readonly("graphs", &ModelInfo::graphs)
      .def("parameters",
           [](const ModelInfo& info, std::string_view method, const std::map<std::string, double>& changes) {
             return info.parameters(parse_method(method), changes);
           })
      .def("reads", &ModelInfo::reads);
  module.def("read_model_info",
             [](std::string_view model) { return read_model_info(model.data(), model.size()); });
  module.def("format_1_tuning",
             [](const std::string& preset) { return migrate_format_1({{"preset", preset}})["tuning"]; });
  module.def("model_checksum", [](std::string_view model) { return checksum_of(open_container(model)); });
}

void bind_results(py::module_& module) {
  py::class_<Location>(module, "Location")
      .def(pickled<Location>())
      .def_readonly("confidence", &Location::confidence)
      .def_property_readonly(
          "focus", [](const Location& location) { return std::pair(location.focus.x, location.focus.y); })
      .def_property_readonly("boxes", [](const Location& location) { return to_tuples(location.boxes); })
      .def_property_readonly("heads", [](const Location& location) { return to_tuples(location.heads); })
      .def_readonly("head_scores", &Location::head_scores)
      .def_property_readonly("lettering",
                             [](const Location& location) { return to_tuples(location.lettering); })
      .def_property_readonly("bounds", [](const Location& location) { return to_tuple(location.bounds); })
      .def("crop_box", [](const Location& location, double aspect, const std::vector<BoxTuple>& protect,
                          int zoom, int pad) {
        std::vector<Box> regions;
        for (const auto& [x, y, width, height] : protect) regions.push_back({x, y, width, height});
        return to_tuple(location.crop_box(aspect, regions, Zoom{zoom}, Pad{pad}));
      });

  module.attr("LOOK_AHEAD") = Reframer::kLookAhead;
  py::class_<Reframer>(module, "Reframer")
      .def(py::init<double>())
      .def("add", &Reframer::add)
      .def("crop_at", [](Reframer& reframer, double seconds) { return to_tuple(reframer.crop_at(seconds)); });

  py::class_<CutDetector>(module, "CutDetector")
      .def(py::init())
      .def("is_cut", [](CutDetector& detector, const py::array& luma) {
        const PixelReader grey(image_view(luma, false));
        Plane lightness =
            std::move(planes_of(make_network_input(grey, {grey.width(), grey.height()}).rgb)[1]);
        for (float& level : lightness.values) level *= 100 / 255.f;
        return detector.next({std::move(lightness), {}, {}}).jumps;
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
      .def(pickled<Result>())
      .def("render",
           [](const Result& result, const py::array& pixels, bool bgr, const py::array& map) {
             require(map.writeable(), "the map is read-only");
             const ImageView image = image_view(pixels, bgr);
             const MapView view = map_view(map);
             const py::gil_scoped_release released;
             result.render(image, view);
           })
      .def("locate", &Result::locate, NoGil())
      .def("scene", &Result::scene)
      .def("stages", &Result::stages, py::return_value_policy::copy, NoGil())
      .def("superpixels", [](const Result& result) { return copy_of(result.superpixels()); });

  module.def("cut_out", [](const py::array& pixels, bool bgr, const py::array& map, py::array cutout,
                           const std::array<float, 4>& rgba, const std::optional<py::array>& backdrop,
                           bool backdrop_bgr, bool blur) {
    const ImageView image = image_view(pixels, bgr);
    const MapView alpha = map_view(map);
    const CutoutView view = cutout_view(cutout, bgr);
    Background background = blur ? Background::blurred() : Colour{rgba[0], rgba[1], rgba[2], rgba[3]};
    if (backdrop) background.image = image_view(*backdrop, backdrop_bgr);
    const py::gil_scoped_release released;
    cut_out(image, alpha, view, background);
  });
  module.def("bounds_of", [](const py::array& map) {
    const MapView view = map_view(map);
    const py::gil_scoped_release released;
    return to_tuple(bounds_of(view));
  });
}

// For training, which users do too: the mask network's second input.
py::array mask_clues_of(const py::array_t<float, py::array::c_style | py::array::forcecast>& logits,
                        const std::vector<std::tuple<int, int, bool>>& points,
                        const std::optional<BoxTuple>& box) {
  require(logits.ndim() == 2 && logits.size() > 0, "the logits must be (height, width)");
  const int height = side(logits, 0), width = side(logits, 1);
  std::vector<Click> clicks;
  for (const auto& [x, y, keep] : points) clicks.push_back({x, y, keep});
  const Grid<std::uint8_t> clues =
      mask_clues(plane_of({logits.data(), height, width, 1}), clicks, make_hints({}, {}, box, 0, 0).box);
  return py::array_t<std::uint8_t>({height, width, kMaskClues}, clues[0]);
}

void bind_steps(py::module_& module) {
  module.def("mask_clues", &mask_clues_of);
  py::class_<Scene>(module, "Scene").def(pickled<Scene>());
  py::class_<Hints>(module, "Hints").def(py::init(&make_hints));
  py::class_<Stream>(module, "Stream").def(py::init<float>()).def("reset", &Stream::reset);

  py::class_<Job>(module, "Job")
      .def(py::init<const ModelInfo&, const Parameters&>())
      .def("describe",
           [](Job& job, const py::array& pixels, bool bgr) {
             const ImageView image = image_view(pixels, bgr);
             return request_from(job, [&] { return job.describe(image); });
           })
      .def("solve",
           [](Job& job, const Scene& scene, const Hints& hints, Stream* stream) {
             return request_from(job, [&] { return job.solve(scene, hints, stream); });
           })
      .def("solve_map", &Job::solve_map, NoGil())
      .def("resume",
           [](Job& job, const std::map<std::string, py::array>& outputs) {
             const Features features = features_of(outputs);
             return request_from(job, [&] { return job.resume(features); });
           })
      .def("take_scene", &Job::take_scene)
      .def("take_result", &Job::take_result);
}

}  // namespace
}  // namespace ifisl::python

PYBIND11_MODULE(_core, module) {
  using namespace ifisl::python;
  pybind11::register_local_exception_translator(translate);
  bind_limits(module);
  bind_models(module);
  bind_results(module);
  bind_steps(module);
#ifdef IFISL_INTERNALS
  bind_internals(module.def_submodule("internals", "Single stages, for tests and benchmarks."));
#endif
}
