#include "scene/scene.hpp"

#include <cstring>

#include "base/errors.hpp"
#include "model/roles.hpp"
#include "scene/tiled_look.hpp"

namespace ifisl {
namespace {

KeptOutput keep(const FeatureMap& map) {
  const std::size_t size = std::size_t{1} * map.height * map.width * map.channels * bytes_in(map.sample);
  KeptOutput kept{{nullptr, map.height, map.width, map.channels, map.sample}, Buffer<std::uint8_t>(size)};
  if (size) std::memcpy(kept.bytes.data(), map.data, size);
  return kept;
}

SuperpixelGraph make_graph(const Scene::Data& scene, const Features& outputs, Stopwatch& watch) {
  Superpixels superpixels = find_superpixels(scene.image.lab, scene.parameters);
  watch.lap("superpixels");
  Distances distances = measure_distances(outputs, superpixels, scene.parameters);
  watch.lap("distances");
  return {std::move(superpixels), std::move(distances)};
}

}  // namespace

ShrunkPicture shrink_picture(const ImageView& image, const ModelInfo& model, const Parameters& parameters) {
  const PixelReader pixels(image);
  if (std::int64_t{image.width} * image.height > parameters.max_pixels) {
    fail(ErrorCode::too_large, "the image is ", image.width, " x ", image.height,
         ", over max_pixels=", parameters.max_pixels);
  }
  const Content content = parameters.trim_margins ? find_content(pixels) : Content{};
  const Box box = content.at(image.width, image.height);
  const int side = model.input_side;
  const Size input_size = model.keeps_aspect ? fit_area(box.width, box.height, side) : Size{side, side};
  const std::optional<Size> strip = strip_size({box.width, box.height}, model);
  return {make_network_input(pixels.part(box), input_size),
          strip ? make_network_input(pixels.part(box), *strip) : NetworkInput{},
          fit_area(box.width, box.height, parameters.working_side),
          content,
          {image.width, image.height},
          makes_matte(model, parameters) ? KeptPicture::of(pixels.part(box)) : KeptPicture{}};
}

std::shared_ptr<Scene::Data> describe(ShrunkPicture& picture, const Features& outputs,
                                      const Parameters& parameters, Stopwatch& watch) {
  const auto scene = std::make_shared<Scene::Data>();
  scene->parameters = parameters;
  scene->full_size = picture.full_size;
  scene->content = picture.content;
  scene->photo = std::move(picture.photo);
  scene->underlay = picture.input.underlay;
  scene->image = make_working_image(picture.input, picture.working_size);
  watch.lap("working_image");
  scene->objectness = find_objectness(outputs, scene->image, parameters);
  if (outputs.heads.data) scene->heads = plane_of(outputs.heads);
  if (outputs.faces.data) scene->faces = votes_of(outputs.faces);
  if (outputs.gaze.data) scene->gaze = plane_of(outputs.gaze);
  if (outputs.lettering.data) scene->lettering = plane_of(outputs.lettering);
  scene->is_graphic = outputs.graphic.data && *plane_of(outputs.graphic)[0] > 0;
  if (outputs.expected_iou.data)
    scene->expected_iou = std::clamp(*plane_of(outputs.expected_iou)[0], 0.f, 1.f);
  watch.lap("objectness");
  scene->deep = keep(outputs.deep);
  if (uses_superpixels(scene->objectness, parameters)) {
    scene->made_graph.get([&] { return make_graph(*scene, outputs, watch); });
  } else {
    scene->shallow = keep(outputs.shallow);
  }
  scene->seconds = watch.laps();
  return scene;
}

FaceVotes votes_of(const FeatureMap& map) {
  FaceVotes votes;
  votes.fill(Plane(map.width, map.height));
  const char* value = static_cast<const char*>(map.data);
  for (int i = 0; i < votes[0].size(); ++i) {
    for (Plane& plane : votes) std::memcpy(&plane.values[i], value, sizeof(float)), value += sizeof(float);
  }
  return votes;
}

bool uses_superpixels(const Objectness& objectness, const Parameters& parameters) {
  const bool loop_is_off = parameters.classifier_weight == 0 && !parameters.smoothing;
  // Ranks mean nothing until the priors have scaled them.
  return !objectness.given && parameters.detail_weight < 1 &&
         !(loop_is_off && objectness.scale == Scale::probability);
}

const SuperpixelGraph& Scene::Data::graph() const {
  return made_graph.get([&] {
    Stopwatch unread;
    return make_graph(*this, {deep.view(), shallow.view()}, unread);
  });
}

const Regions& Scene::Data::regions() const {
  return made_regions.get([&] { return find_regions(image, deep.view(), parameters); });
}

FeatureMap KeptOutput::view() const {
  return {bytes.empty() ? nullptr : bytes.data(), shape.height, shape.width, shape.channels, shape.sample};
}

}  // namespace ifisl
