// The C API's half that needs no ONNX Runtime.
#include <algorithm>
#include <cstdio>

#include "boundary.hpp"

struct ifisl_job : ifisl::Job {};

namespace ifisl::c {
namespace {

thread_local char message[1024];  // not a string, since reporting must work with no memory left

ifisl_status report(ifisl_status status, const char* text) {
  std::snprintf(message, sizeof message, "%s", text);
  return status;
}

ifisl_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return IFISL_INVALID_ARGUMENT;
    case ErrorCode::too_large:
      return IFISL_TOO_LARGE;
    case ErrorCode::bad_model:
      return IFISL_BAD_MODEL;
    case ErrorCode::newer_model:
      return IFISL_NEWER_MODEL;
    case ErrorCode::runtime:
      break;
  }
  return IFISL_RUNTIME_ERROR;
}

ifisl_box to_c(const Box& box) { return {box.x, box.y, box.width, box.height}; }

}  // namespace

ifisl_status report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(status_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return report(IFISL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return report(IFISL_RUNTIME_ERROR, error.what());
  } catch (...) {
    return report(IFISL_RUNTIME_ERROR, "an unknown exception");
  }
}

}  // namespace ifisl::c

using namespace ifisl;
using namespace ifisl::c;

const char* ifisl_version() { return IFISL_VERSION; }

const char* ifisl_status_name(int status) {
  static constexpr const char* kNames[] = {
      "IFISL_OK",          "IFISL_INVALID_ARGUMENT", "IFISL_TOO_LARGE",    "IFISL_BAD_MODEL",
      "IFISL_NEWER_MODEL", "IFISL_RUNTIME_ERROR",    "IFISL_OUT_OF_MEMORY"};
  return static_cast<std::size_t>(status) < std::size(kNames) ? kNames[status] : "not a status";
}

const char* ifisl_message() { return message; }

ifisl_status ifisl_result_new(ifisl_result** result) {
  return create(result, [] { return Result(); });
}

void ifisl_result_free(ifisl_result* result) { delete result; }

ifisl_status ifisl_result_render(const ifisl_result* result, const ifisl_image* image, const ifisl_map* map) {
  return guarded([&] { given(result, "result")->render(view_of(image), view_of(map)); });
}

ifisl_status ifisl_result_locate(const ifisl_result* result, int width, int height, ifisl_location* location,
                                 ifisl_box* boxes, size_t capacity) {
  return guarded([&] {
    if (capacity) given(boxes, "boxes");
    const Location found = given(result, "result")->locate(width, height);
    *given(location, "location") = {found.confidence, found.focus.x, found.focus.y, found.boxes.size()};
    for (size_t i = 0; i < std::min(capacity, found.boxes.size()); ++i) boxes[i] = to_c(found.boxes[i]);
  });
}

ifisl_status ifisl_result_crop_box(const ifisl_result* result, int width, int height, double aspect,
                                   const ifisl_box* protect, size_t protect_count, ifisl_box* crop) {
  return guarded([&] {
    std::vector<Box> regions;
    for (size_t i = 0; i < protect_count; ++i) {
      const ifisl_box& box = given(protect, "protect")[i];
      regions.push_back({box.x, box.y, box.width, box.height});
    }
    *given(crop, "crop") = to_c(given(result, "result")->locate(width, height).crop_box(aspect, regions));
  });
}

ifisl_status ifisl_stream_new(float smoothing, ifisl_stream** stream) {
  return create(stream, [&] { return Stream(smoothing); });
}

void ifisl_stream_free(ifisl_stream* stream) { delete stream; }

void ifisl_stream_reset(ifisl_stream* stream) {
  if (stream) stream->reset();
}

ifisl_status ifisl_job_new(const void* model, size_t size, const ifisl_options* options, ifisl_job** job) {
  return create(job, [&] {
    const ModelInfo info = read_model_info(model, size);
    Parameters parameters = Parameters::of(info.preset, method_of(options));
    for (const auto& [name, value] : changes_of(options)) parameters.set(name, value);
    return Job(info, parameters);
  });
}

void ifisl_job_free(ifisl_job* job) { delete job; }

ifisl_status ifisl_job_prepare(ifisl_job* job, const ifisl_image* image, ifisl_image* input) {
  return guarded([&] {
    const ImageView view = given(job, "job")->prepare(view_of(image));
    *given(input, "input") = {view.data, view.width, view.height, view.row_stride, IFISL_RGB, IFISL_U8};
  });
}

ifisl_status ifisl_job_finish(ifisl_job* job, const ifisl_output* outputs, size_t output_count,
                              ifisl_stream* stream, ifisl_result* result) {
  return guarded([&] {
    Features features;
    for (size_t i = 0; i < output_count; ++i) {
      const ifisl_output& output = given(outputs, "outputs")[i];
      features[given(output.name, "output's name")] = {output.data, output.height, output.width,
                                                       output.channels, Sample{output.sample}};
    }
    given(job, "job")->finish(features, *given(result, "result"), stream);
  });
}
