// The C API's half that runs the network.
#include "boundary.hpp"
#include "ifisl/onnx.hpp"

using namespace ifisl::c;
using ifisl::onnx::Detector;

struct ifisl_detector : Detector {};

namespace {

ifisl::onnx::Options options_of(const ifisl_options* host) {
  const ifisl_options options = read_options(host);
  return {method_of(options), options.threads, changes_of(options), options.environment,
          options.environment_threads != 0};
}

}  // namespace

ifisl_status ifisl_detector_open(const char* model_path, const ifisl_options* options,
                                 ifisl_detector** detector) {
  return create(detector, [&] {
    return Detector(std::filesystem::u8path(given(model_path, "model's path")), options_of(options));
  });
}

ifisl_status ifisl_detector_from_memory(const void* model, size_t size, const ifisl_options* options,
                                        ifisl_detector** detector) {
  return create(detector, [&] { return Detector::from_memory(model, size, options_of(options)); });
}

void ifisl_detector_free(ifisl_detector* detector) { delete detector; }

ifisl_status ifisl_detect(const ifisl_detector* detector, const ifisl_image* image, ifisl_stream* stream,
                          const ifisl_map* map) {
  return guarded([&] { given(detector, "detector")->detect(view_of(image), view_of(map), stream); });
}

ifisl_status ifisl_detect_cut_out(const ifisl_detector* detector, const ifisl_image* image,
                                  ifisl_stream* stream, const ifisl_cutout* cutout,
                                  const ifisl_background* background) {
  return guarded([&] {
    given(detector, "detector")->cut_out(view_of(image), view_of(cutout), background_of(background), stream);
  });
}

ifisl_status ifisl_analyze_map(const ifisl_detector* detector, const ifisl_image* image, ifisl_stream* stream,
                               ifisl_result* result) {
  return guarded([&] {
    *given(result, "result") = {};
    const ifisl::Scene scene = given(detector, "detector")->describe(view_of(image));
    *result = {detector->solve_map(scene, {}, stream)};
  });
}

ifisl_status ifisl_analyze(const ifisl_detector* detector, const ifisl_image* image, ifisl_stream* stream,
                           ifisl_result* result) {
  return guarded(
      [&] { given(detector, "detector")->analyze(view_of(image), *given(result, "result"), stream); });
}

ifisl_status ifisl_refine(const ifisl_detector* detector, const ifisl_result* result,
                          const ifisl_hints* hints, ifisl_result* refined) {
  return guarded([&] {
    given(refined, "refined result");
    *refined = {given(detector, "detector")->refine(*given(result, "result"), hints_of(hints))};
  });
}

ifisl_status ifisl_describe(const ifisl_detector* detector, const ifisl_image* image, ifisl_scene* scene) {
  return guarded([&] { *given(scene, "scene") = {given(detector, "detector")->describe(view_of(image))}; });
}

ifisl_status ifisl_solve(const ifisl_detector* detector, const ifisl_scene* scene, const ifisl_hints* hints,
                         ifisl_stream* stream, ifisl_result* result) {
  return guarded([&] {
    given(result, "result");
    *result = {given(detector, "detector")->solve(*given(scene, "scene"), hints_of(hints), stream)};
  });
}

const ifisl_model* ifisl_detector_model(const ifisl_detector* detector) {
  return detector ? handle_of(detector->model()) : nullptr;
}

ifisl_status ifisl_detector_parameter(const ifisl_detector* detector, const char* name, double* value) {
  return guarded(
      [&] { *given(value, "value") = given(detector, "detector")->parameters().get(given(name, "name")); });
}
