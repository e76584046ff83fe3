// The C API's results: maps, cut-outs, geometry and stages.
#include "boundary.hpp"

using namespace ifisl;
using namespace ifisl::c;

namespace {

ifisl_background plain(const ifisl_colour* colour) { return {colour ? *colour : ifisl_colour{}, nullptr, 0}; }

std::vector<float> stage_values(const Stages& stages, std::string_view name, size_t index) {
  for (const auto& [prior, values] : stages.priors) {
    if (name == prior) return values;
  }
  if (name == "smoothed") return stages.smoothed;
  require(index < stages.rounds.size(), "there is no round ", index, "; they count from 0, and there are ",
          stages.rounds.size());
  const Round& round = stages.rounds[index];
  if (name == "samples") return {round.samples.begin(), round.samples.end()};
  if (name == "removed") return {round.removed.begin(), round.removed.end()};
  require(name == "coarse" || name == "saliency", "there is no stage named '", name, "'");
  return name == "coarse" ? round.coarse : round.saliency;
}

}  // namespace

ifisl_status ifisl_result_new(ifisl_result** result) {
  return create(result, [] { return Result(); });
}

void ifisl_result_free(ifisl_result* result) { delete result; }

ifisl_status ifisl_result_scene(const ifisl_result* result, ifisl_scene* scene) {
  return guarded([&] { *given(scene, "scene") = {given(result, "result")->scene()}; });
}

ifisl_status ifisl_result_render(const ifisl_result* result, const ifisl_image* image, const ifisl_map* map) {
  return guarded([&] { given(result, "result")->render(view_of(image), view_of(map)); });
}

ifisl_status ifisl_result_cut_out(const ifisl_result* result, const ifisl_image* image,
                                  const ifisl_cutout* cutout, const ifisl_colour* colour) {
  const ifisl_background background = plain(colour);
  return ifisl_result_cut_out_over(result, image, cutout, &background);
}

ifisl_status ifisl_cut_out(const ifisl_image* image, const ifisl_map* map, const ifisl_cutout* cutout,
                           const ifisl_colour* colour) {
  const ifisl_background background = plain(colour);
  return ifisl_cut_out_over(image, map, cutout, &background);
}

ifisl_status ifisl_result_cut_out_over(const ifisl_result* result, const ifisl_image* image,
                                       const ifisl_cutout* cutout, const ifisl_background* background) {
  return guarded(
      [&] { given(result, "result")->cut_out(view_of(image), view_of(cutout), background_of(background)); });
}

ifisl_status ifisl_cut_out_over(const ifisl_image* image, const ifisl_map* map, const ifisl_cutout* cutout,
                                const ifisl_background* background) {
  return guarded([&] { cut_out(view_of(image), view_of(map), view_of(cutout), background_of(background)); });
}

ifisl_status ifisl_result_superpixels(const ifisl_result* result, int* width, int* height, int32_t* labels,
                                      size_t capacity) {
  return guarded([&] {
    const SuperpixelGrid grid = given(result, "result")->superpixels();
    *given(width, "width") = grid.width;
    *given(height, "height") = grid.height;
    copy_some(grid.values, labels, capacity);
  });
}

ifisl_status ifisl_result_stage(const ifisl_result* result, const char* name, size_t round, size_t* count,
                                float* values, size_t capacity) {
  return guarded([&] {
    const std::vector<float> found =
        stage_values(given(result, "result")->stages(), given(name, "name"), round);
    *given(count, "count") = found.size();
    copy_some(found, values, capacity);
  });
}
