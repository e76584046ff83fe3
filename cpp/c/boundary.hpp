// What both halves of the C API need: C's values as C++'s, and exceptions as statuses.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/errors.hpp"
#include "ifisl/ifisl.h"
#include "ifisl/ifisl.hpp"

struct ifisl_scene : ifisl::Scene {};
struct ifisl_result : ifisl::Result {};
struct ifisl_stream : ifisl::Stream {};

namespace ifisl::c {

// The status of the exception being handled, whose message it keeps. Exported for the detector's library.
IFISL_API ifisl_status report_exception() noexcept;

template <typename Call>
ifisl_status guarded(Call call) noexcept {
  try {
    call();
    return IFISL_OK;
  } catch (...) {
    return report_exception();
  }
}

template <typename T>
T* given(T* pointer, const char* name) {
  require(pointer != nullptr, "the ", name, " pointer is null");
  return pointer;
}

template <typename T>
void copy_some(const std::vector<T>& values, T* out, size_t capacity) {
  if (capacity) std::copy_n(values.begin(), std::min(capacity, values.size()), given(out, "values"));
}

template <typename Handle, typename Make>
ifisl_status create(Handle** handle, Make make) noexcept {
  return guarded([&] {
    *given(handle, "output") = nullptr;
    *handle = new Handle{make()};
  });
}

static_assert(IFISL_GREY_ALPHA == static_cast<int>(Layout::grey_alpha) &&
              IFISL_F32 == static_cast<int>(Sample::f32));

inline ImageView view_of(const ifisl_image* pointer) {
  const ifisl_image& image = *given(pointer, "image");
  return {image.data,       image.width,          image.height,
          image.row_stride, Layout{image.layout}, Sample{image.sample}};
}

inline MapView view_of(const ifisl_map* pointer) {
  const ifisl_map& map = *given(pointer, "map");
  return {map.data, map.width, map.height, map.row_stride, Sample{map.sample}};
}

inline CutoutView view_of(const ifisl_cutout* pointer) {
  const ifisl_cutout& cutout = *given(pointer, "cut-out");
  return {cutout.data,       cutout.width,          cutout.height,
          cutout.row_stride, Layout{cutout.layout}, Sample{cutout.sample}};
}

inline Background background_of(const ifisl_background* pointer) {
  if (!pointer) return {};
  const auto& [red, green, blue, alpha] = pointer->colour;
  Background background(Colour{red, green, blue, alpha});
  if (pointer->image) background.image = view_of(pointer->image);
  background.blur = pointer->blur;
  return background;
}

inline Hints hints_of(const ifisl_hints* given_hints) {
  if (!given_hints) return {};
  const auto points = [](const ifisl_point* first, std::size_t count, const char* name) {
    std::vector<Point> copies;
    // One more than the limit is enough to be refused.
    for (std::size_t i = 0; i < std::min<std::size_t>(count, kMaxHintPoints + 1); ++i)
      copies.push_back({given(first, name)[i].x, first[i].y});
    return copies;
  };
  const auto& [keep, keep_count, remove, remove_count, box, width, height] = *given_hints;
  Hints hints{points(keep, keep_count, "keep"), points(remove, remove_count, "remove"), {}, width, height};
  if (box) hints.box = Box{box->x, box->y, box->width, box->height};
  return hints;
}

inline const ifisl_model* handle_of(const ModelInfo& model) {
  return reinterpret_cast<const ifisl_model*>(&model);
}

// The host's options, of whichever release, as this one's.
inline ifisl_options read_options(const ifisl_options* host) {
  ifisl_options options = ifisl_default_options();
  if (!host) return options;
  constexpr std::size_t kLeast = offsetof(ifisl_options, size) + sizeof options.size, kMost = 4096;
  const std::size_t size = host->size ? host->size : kLeast;
  require(size >= kLeast && size <= kMost, "the options' size is ", size,
          "; start from ifisl_default_options()");
  const char* const bytes = reinterpret_cast<const char*>(host);
  require(
      std::all_of(bytes + std::min(size, sizeof options), bytes + size, [](char byte) { return byte == 0; }),
      "the options set something that this library is too old to know; upgrade it");
  std::memcpy(&options, host, std::min(size, sizeof options));
  return options;
}

inline Method method_of(const ifisl_options& options) {
  return options.method ? parse_method(options.method) : Method::ifisl;
}

inline std::map<std::string, double> changes_of(const ifisl_options& options) {
  std::map<std::string, double> changes;
  for (std::size_t i = 0; i < options.parameter_count; ++i) {
    const ifisl_parameter& parameter = given(options.parameters, "parameters")[i];
    changes[given(parameter.name, "parameter's name")] = parameter.value;
  }
  return changes;
}

}  // namespace ifisl::c
