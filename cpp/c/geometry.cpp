// The C API of boxes, heads and crops.
#include "boundary.hpp"

using namespace ifisl;
using namespace ifisl::c;

struct ifisl_reframer : Reframer {};

namespace {

static_assert(IFISL_ZOOM_OBJECT == static_cast<int>(Zoom::object));

ifisl_box to_c(const Box& box) { return {box.x, box.y, box.width, box.height}; }

size_t copy_boxes(const std::vector<Box>& from, ifisl_box* to, size_t capacity, const char* name) {
  if (capacity) given(to, name);
  std::transform(from.begin(), from.begin() + std::min(capacity, from.size()), to, to_c);
  return from.size();
}

}  // namespace

ifisl_status ifisl_result_locate(const ifisl_result* result, int width, int height, ifisl_location* location,
                                 ifisl_box* boxes, size_t capacity) {
  return guarded([&] {
    const Location found = given(result, "result")->locate(width, height);
    *given(location, "location") = {found.confidence, found.focus.x, found.focus.y,
                                    copy_boxes(found.boxes, boxes, capacity, "boxes")};
  });
}

ifisl_status ifisl_result_heads(const ifisl_result* result, int width, int height, size_t* count,
                                ifisl_box* heads, size_t capacity) {
  return guarded([&] {
    *given(count, "count") =
        copy_boxes(given(result, "result")->locate(width, height).heads, heads, capacity, "heads");
  });
}

ifisl_status ifisl_result_head_scores(const ifisl_result* result, int width, int height, size_t* count,
                                      float* scores, size_t capacity) {
  return guarded([&] {
    const std::vector<float> found = given(result, "result")->locate(width, height).head_scores;
    *given(count, "count") = found.size();
    copy_some(found, scores, capacity);
  });
}

ifisl_status ifisl_result_lettering(const ifisl_result* result, int width, int height, size_t* count,
                                    ifisl_box* blocks, size_t capacity) {
  return guarded([&] {
    *given(count, "count") =
        copy_boxes(given(result, "result")->locate(width, height).lettering, blocks, capacity, "blocks");
  });
}

ifisl_status ifisl_result_bounds(const ifisl_result* result, int width, int height, ifisl_box* bounds) {
  return guarded([&] {
    *given(bounds, "bounds") = to_c(given(result, "result")->locate(width, height).bounds.value_or(Box()));
  });
}

ifisl_status ifisl_map_bounds(const ifisl_map* map, ifisl_box* bounds) {
  return guarded([&] { *given(bounds, "bounds") = to_c(bounds_of(view_of(map)).value_or(Box())); });
}

ifisl_status ifisl_result_crop_box(const ifisl_result* result, int width, int height, double aspect,
                                   const ifisl_box* protect, size_t protect_count, ifisl_box* crop) {
  return ifisl_result_zoom_box(result, width, height, aspect, protect, protect_count, IFISL_ZOOM_NONE, 0,
                               crop);
}

ifisl_status ifisl_result_zoom_box(const ifisl_result* result, int width, int height, double aspect,
                                   const ifisl_box* protect, size_t protect_count, int zoom, int pad,
                                   ifisl_box* crop) {
  return guarded([&] {
    std::vector<Box> regions;
    for (size_t i = 0; i < protect_count; ++i) {
      const ifisl_box& box = given(protect, "protect")[i];
      regions.push_back({box.x, box.y, box.width, box.height});
    }
    const Location location = given(result, "result")->locate(width, height);
    *given(crop, "crop") = to_c(location.crop_box(aspect, regions, Zoom{zoom},
                                                  pad == IFISL_PAD_AUTO ? Pad::automatic
                                                  : pad                 ? Pad::always
                                                                        : Pad::never));
  });
}

double ifisl_reframer_look_ahead(void) { return Reframer::kLookAhead; }

ifisl_status ifisl_reframer_new(double aspect, ifisl_reframer** reframer) {
  return create(reframer, [&] { return Reframer(aspect); });
}

void ifisl_reframer_free(ifisl_reframer* reframer) { delete reframer; }

ifisl_status ifisl_reframer_add(ifisl_reframer* reframer, const ifisl_result* result, int width, int height,
                                double seconds, int cut) {
  return guarded([&] {
    given(reframer, "reframer")->add(given(result, "result")->locate(width, height), seconds, cut != 0);
  });
}

ifisl_status ifisl_reframer_crop_at(ifisl_reframer* reframer, double seconds, ifisl_box* crop) {
  return guarded([&] { *given(crop, "crop") = to_c(given(reframer, "reframer")->crop_at(seconds)); });
}
