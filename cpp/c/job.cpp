// The C API's scenes, streams and jobs.
#include "boundary.hpp"

using namespace ifisl;
using namespace ifisl::c;

struct ifisl_job : Job {
  ifisl_request request = {};
  std::vector<ifisl_tensor> inputs = {};
};

namespace {

Features features_of(const ifisl_tensor* outputs, size_t count) {
  Features features;
  for (size_t i = 0; i < count; ++i) {
    const ifisl_tensor& output = given(outputs, "outputs")[i];
    features[given(output.name, "output's name")] = {output.data, output.height, output.width,
                                                     output.channels, Sample{output.sample}};
  }
  return features;
}

// Runs one of the job's calls, and passes its request on.
template <typename Call>
ifisl_status step(ifisl_job* job, const ifisl_request** out, Call call) noexcept {
  return guarded([&] {
    *given(out, "request") = nullptr;
    const Request* request = call(*given(job, "job"));
    if (!request) return;
    job->inputs.clear();
    for (const FeatureMap& input : request->inputs) {
      job->inputs.push_back({job->model().graphs[request->graph].inputs[job->inputs.size()].role.c_str(),
                             input.data, input.height, input.width, input.channels,
                             static_cast<int>(input.sample)});
    }
    *out = &(job->request = {request->graph, job->inputs.data(), job->inputs.size()});
  });
}

}  // namespace

ifisl_status ifisl_scene_new(ifisl_scene** scene) {
  return create(scene, [] { return Scene(); });
}

void ifisl_scene_free(ifisl_scene* scene) { delete scene; }

ifisl_status ifisl_stream_new(float past_share, ifisl_stream** stream) {
  return create(stream, [&] { return Stream(past_share); });
}

void ifisl_stream_free(ifisl_stream* stream) { delete stream; }

void ifisl_stream_reset(ifisl_stream* stream) {
  if (stream) stream->reset();
}

ifisl_status ifisl_job_new(const void* model, size_t size, const ifisl_options* options, ifisl_job** job) {
  return create(job, [&] {
    const ModelInfo info = read_model_info(model, size);
    const ifisl_options read = read_options(options);
    return Job(info, info.parameters(method_of(read), changes_of(read)));
  });
}

void ifisl_job_free(ifisl_job* job) { delete job; }

const ifisl_model* ifisl_job_model(const ifisl_job* job) { return job ? handle_of(job->model()) : nullptr; }

ifisl_status ifisl_job_parameter(const ifisl_job* job, const char* name, double* value) {
  return guarded([&] { *given(value, "value") = given(job, "job")->parameters().get(given(name, "name")); });
}

ifisl_status ifisl_job_describe(ifisl_job* job, const ifisl_image* image, const ifisl_request** request) {
  return step(job, request, [&](Job& it) { return it.describe(view_of(image)); });
}

ifisl_status ifisl_job_solve(ifisl_job* job, const ifisl_scene* scene, const ifisl_hints* hints,
                             ifisl_stream* stream, const ifisl_request** request) {
  return step(job, request,
              [&](Job& it) { return it.solve(*given(scene, "scene"), hints_of(hints), stream); });
}

ifisl_status ifisl_job_resume(ifisl_job* job, const ifisl_tensor* outputs, size_t output_count,
                              const ifisl_request** request) {
  return step(job, request, [&](Job& it) { return it.resume(features_of(outputs, output_count)); });
}

ifisl_status ifisl_job_take_scene(ifisl_job* job, ifisl_scene* scene) {
  return guarded([&] {
    given(scene, "scene");
    *scene = {given(job, "job")->take_scene()};
  });
}

ifisl_status ifisl_job_take_result(ifisl_job* job, ifisl_result* result) {
  return guarded([&] {
    given(result, "result");
    *result = {given(job, "job")->take_result()};
  });
}

ifisl_status ifisl_job_prepare(ifisl_job* job, const ifisl_image* image, ifisl_image* input) {
  return guarded([&] {
    const ImageView view = given(job, "job")->prepare(view_of(image));
    *given(input, "input") = {view.data, view.width, view.height, view.row_stride, IFISL_RGB, IFISL_U8};
  });
}

ifisl_status ifisl_job_finish(ifisl_job* job, const ifisl_tensor* outputs, size_t output_count,
                              ifisl_stream* stream, ifisl_result* result) {
  return guarded([&] {
    given(job, "job")->finish(features_of(outputs, output_count), *given(result, "result"), stream);
  });
}
