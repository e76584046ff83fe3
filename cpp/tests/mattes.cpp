// A matte's steps, with stand-ins for its networks. The mask's goes by brightness, and the edges' passes on
// one clue: the alpha that the sure colours imply. On two flat colours each is the true one.
#include <cmath>

#include "support.hpp"

namespace ifisl::test {
namespace {

ToyModel matte_model(bool format_2 = false) {
  ToyModel toy;
  toy.facts["graphs"] = "scene,mask,edges";
  toy.facts["mask.inputs"] = format_2 ? "clues:96x96x16" : "image:96x96x3,clues:24x24x4";
  toy.facts["edges.inputs"] = "clues:144x48x8";
  toy.facts["mask.outputs"] = format_2 ? "alpha" : "alpha,softness,error";
  toy.facts["edges.outputs"] = "alpha";
  toy.further_models = {"mask", "edges"};
  return toy;
}

ModelInfo info_of(const ToyModel& toy) {
  const std::string bytes = toy.bytes();
  return read_model_info(bytes.data(), bytes.size());
}

// A light ellipse on a dark background. Its outline fades over three pixels.
struct Ellipse : Picture {
  Ellipse(int columns, int rows) : Picture(columns, rows, {}) {
    for (int i = 0; i < width * height; ++i) {
      const double radius = std::hypot((i % width + 0.5) / width - 0.55, (i / width + 0.5) / height - 0.45);
      alpha.push_back(static_cast<float>(std::clamp((0.3 - radius) * width / 3, 0.0, 1.0)));
      for (int c = 0; c < 3; ++c)
        rgb[3 * i + c] = static_cast<std::uint8_t>(std::lround(20 + 20 * c + (220 - 40 * c) * alpha.back()));
    }
  }

  Map alpha;
};

class Host {
 public:
  explicit Host(const Pipeline::Changes& changes = {}, bool format_2 = false)
      : model(info_of(matte_model(format_2))), job(model, model.parameters(Method::ifisl, changes)) {}

  Scene describe(const ImageView& image) {
    serve(job.describe(image));
    return job.take_scene();
  }

  Result solve(const Scene& scene, const Hints& hints = {}) {
    serve(job.solve(scene, hints));
    return job.take_result();
  }

  Result analyze(const ImageView& image) { return solve(describe(image)); }

  const ModelInfo model;
  Job job;
  int scene_runs = 0, mask_runs = 0, edge_runs = 0;

 private:
  void serve(const Request* request) {
    while (request) {
      const FeatureMap& input = request->inputs.at(0);
      scene_runs += request->graph == 0, mask_runs += request->graph == 1, edge_runs += request->graph == 2;
      if (request->inputs.size() == 2) {
        request = job.resume(brightness(input, request->inputs[1]));
        continue;
      }
      request = job.resume(
          request->graph ? implied_alpha(input)
                         : scene_.run_network({input.data, input.width, input.height, 3 * input.width}));
    }
  }

  // It overdoes a click: one to remove clears the whole close-up.
  Features brightness(const FeatureMap& image, const FeatureMap& clues) {
    const bool removes = static_cast<const std::uint8_t*>(clues.data)[2] > 128;
    alpha_.resize(image.height * image.width);
    for (std::size_t i = 0; i < alpha_.size(); ++i) {
      const int red = static_cast<const std::uint8_t*>(image.data)[3 * i];
      alpha_[i] = removes ? 0 : std::clamp((red - 20) / 220.f, 0.f, 1.f);
    }
    zeros_.assign(clues.height * clues.width, 0);
    Features outputs;
    outputs.alpha = {alpha_.data(), image.height, image.width, 1};
    outputs.softness = outputs.error = {zeros_.data(), clues.height, clues.width, 1};
    return outputs;
  }

  Features implied_alpha(const FeatureMap& clues) {
    alpha_.resize(clues.height * clues.width);
    for (std::size_t i = 0; i < alpha_.size(); ++i)
      alpha_[i] = (static_cast<const std::uint8_t*>(clues.data)[i * clues.channels + 4] - 64) / 128.f;
    Features outputs;
    outputs.alpha = {alpha_.data(), clues.height, clues.width, 1};
    return outputs;
  }

  Pipeline scene_;
  Map alpha_, zeros_;
};

}  // namespace

TEST_CASE("a matte is the true alpha at every size, with no seam between its tiles") {
  for (const auto& [width, height] : {std::pair(90, 70), {96, 96}, {217, 61}, {333, 290}, {1001, 700}}) {
    const Ellipse picture(width, height);
    INFO(picture.width, " x ", picture.height);
    for (const bool format_2 : {false, true}) {
      const Map matte = render(Host({}, format_2).analyze(picture.view()), picture.view());
      float worst = 0;
      for (std::size_t i = 0; i < matte.size(); ++i)
        worst = std::max(worst, std::abs(matte[i] - picture.alpha[i]));
      CHECK(worst < 0.06);
      CHECK(mean_difference(matte, picture.alpha) < 0.002);
    }
  }
}

TEST_CASE("a matte's cost follows the length of the edges") {
  Host small, large;
  small.analyze(Ellipse(280, 280).view());
  large.analyze(Ellipse(1120, 1120).view());
  CHECK(small.edge_runs > 0);
  CHECK(large.edge_runs < 8 * small.edge_runs);  // for 16 times the pixels
}

TEST_CASE("a matte borrows no pixels, and is rendered at any size") {
  Host host;
  const Scene scene = host.describe(Ellipse(300, 200).view());
  const Result result = host.solve(scene);
  for (const Ellipse& picture : {Ellipse(300, 200), Ellipse(150, 100), Ellipse(450, 300)})
    CHECK(mean_difference(render(result, picture.view()), picture.alpha) < 0.012);
}

TEST_CASE("a matte of the thinnest pictures stays in range") {
  for (const Picture& picture : {Picture(1, 1), Picture(1, 500), Picture(700, 2), Picture(3, 3)})
    CHECK(in_unit_range(render(Host().analyze(picture.view()), picture.view())));
}

TEST_CASE("a matte keeps out what hints removed, though it has the object's colour") {
  const Picture picture(300, 200, {{30, 50, 80, 100}, {190, 50, 80, 100}});
  Host host;
  const Scene scene = host.describe(picture.view());
  Hints hints;
  hints.remove = {{230, 100}};
  const Map before = render(host.solve(scene), picture.view()),
            after = render(host.solve(scene, hints), picture.view());
  CHECK(before[70 * 300 + 210] > 0.8);
  CHECK(after[70 * 300 + 50] > 0.8);
  CHECK(after[100 * 300 + 230] < 0.5);
}

TEST_CASE("a click changes only the part that it touches, and many clicks share the network's runs") {
  const Picture picture(300, 200, {{30, 50, 80, 100}, {190, 90, 14, 14}});
  Host host;
  const Scene scene = host.describe(picture.view());
  const Map before = render(host.solve(scene), picture.view());
  Hints hints;
  for (int i = 0; i < 100; ++i) hints.remove.push_back({192.0 + i % 10, 92.0 + i / 10});
  const Map after = render(host.solve(scene, hints), picture.view());
  CHECK(before[91 * 300 + 191] > 0.5);
  CHECK(after[91 * 300 + 191] < 0.1);
  CHECK(after[100 * 300 + 70] == doctest::Approx(before[100 * 300 + 70]).epsilon(0.05));
  CHECK(host.mask_runs <= 5);
}

TEST_CASE("without refinement there is no matte") {
  const Ellipse picture(200, 150);
  Host host({{"refinement", 0}});
  host.analyze(picture.view());
  CHECK(host.scene_runs == 1);
  CHECK(host.edge_runs == 0);
}

TEST_CASE("a map alone runs no further network, and gives the same geometry") {
  Host host;
  const Scene scene = host.describe(Ellipse(200, 150).view());
  const Location location = host.job.solve_map(scene).locate(200, 150);
  CHECK(host.mask_runs + host.edge_runs == 0);
  CHECK(overlap(location.boxes.at(0), host.solve(scene).locate(200, 150).boxes.at(0)) == 1);
}

TEST_CASE("a matte's scene gets a second look, unless the first finds nothing") {
  Host found, empty;
  found.describe(Ellipse(200, 150).view());
  empty.describe(Picture(200, 150, {}).view());
  CHECK(found.scene_runs == 2);
  CHECK(empty.scene_runs == 1);
}

TEST_CASE("what cannot make a matte is refused") {
  const Ellipse picture(200, 150);
  Host host;
  CHECK_REFUSED(invalid_argument, "describe it with the same model",
                host.job.solve(Pipeline().describe(picture.view())));

  const float values[4] = {};
  Features misshapen;
  misshapen.alpha = misshapen.softness = misshapen.error = {values, 2, 2, 1};
  CHECK(host.job.solve(host.describe(picture.view())));
  CHECK_REFUSED(invalid_argument, "its input's height and width", host.job.resume(misshapen));

  for (const auto& [fact, value] : {std::pair("edges.inputs", "clues:100x48x8"),
                                    {"mask.inputs", "clues:96x96x3"},
                                    {"mask.inputs", "clues:0x0x16"},
                                    {"mask.inputs", "image:96x96x3"},
                                    {"mask.inputs", "image:96x96x3,clues:48x48x4"},
                                    {"mask.outputs", "alpha"},
                                    {"mask.outputs", "deep"}}) {
    ToyModel toy = matte_model();
    toy.facts[fact] = value;
    CHECK_REFUSED(bad_model, "graphs entry", info_of(toy));
  }
}

}  // namespace ifisl::test
