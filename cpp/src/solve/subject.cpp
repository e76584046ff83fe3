#include "solve/subject.hpp"

#include <cmath>
#include <numeric>

#include "scene/pooling.hpp"

namespace ifisl {
namespace {

constexpr Falloff kLooks{4.5f, 3, 0};
constexpr float kByPlace = 100;     // from one frame to the next; it eases while the subject is hidden
constexpr float kStranger = 1e-3f;  // a vote against, which decides a region that is like no sample
constexpr float kHintedWeight = 1;
constexpr float kSeenWeight = 1.5f;
// The network says that something is an object, not that it is this one.
constexpr float kMostPrior = 3;
// The subject is hidden while it has less than this share of its area, which falls with each such frame.
constexpr float kLeastShown = 0.6f;
constexpr float kPatience = 0.95f;
constexpr int kLongestWait = 50;  // frames, after which nothing eases any more
// The scene goes on while this share of the regions have one so alike in the last frame.
constexpr float kLeastFamiliar = 0.35f;
constexpr float kFamiliar = 0.06f;

Plane likeness_to(const Regions& samples, const Regions& regions, float spread, float by_place) {
  std::vector<int> all(samples.count());
  std::iota(all.begin(), all.end(), 0);
  return likeness(samples, all, regions, spread, {kLooks.features, kLooks.colour, by_place});
}

bool is_familiar(const Plane& alike, int count) {
  Values best(alike.width, 0);
  for (int i = 0; i < alike.height; ++i) {
    for (int j = 0; j < alike.width; ++j) best[j] = std::max(best[j], alike[i][j]);
  }
  const auto familiar =
      std::count_if(best.begin(), best.begin() + count, [](float x) { return x > kFamiliar; });
  return static_cast<float>(familiar) >= kLeastFamiliar * static_cast<float>(count);
}

// As logits, which no number of votes takes past about 4.
Values votes_of(const Plane& alike, const Values& shares) {
  constexpr float kDoubt = 0.02f;
  Values votes = weigh(alike, shares);
  const Values totals = weigh(alike, Values(shares.size(), 1));
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const float share = votes[i] / (totals[i] + kStranger);
    votes[i] = std::log((share + kDoubt) / (1 - share + kDoubt));
  }
  return votes;
}

}  // namespace

Subject::Frame Subject::frame_of(std::shared_ptr<const Scene::Data> scene, const Plane& map) {
  Plane mask = map;
  for (float& value : mask.values) value = value > 0.5f;
  Values shares = pool(mask, scene->regions().superpixels);
  return {std::move(scene), std::move(shares), mean(mask.values)};
}

Subject::Subject(std::shared_ptr<const Scene::Data> scene, const Plane& map)
    : hinted_(frame_of(scene, map)), seen_(hinted_), last_(std::move(scene)) {}

bool Subject::vote(Belief& belief) const {
  const Regions &regions = belief.regions, &hinted = hinted_.scene->regions();
  if (regions.features.width != hinted.features.width) return false;  // another model's
  Plane alike = likeness_to(last_->regions(), regions, hinted.spread, kByPlace);
  if (!is_familiar(alike, regions.count())) return false;
  if (hidden_frames_ > 0) {
    alike = likeness_to(seen_.scene->regions(), regions, hinted.spread,
                        kByPlace / static_cast<float>(1 + hidden_frames_));
  }
  const Values by_place = votes_of(alike, seen_.shares),
               by_looks = votes_of(likeness_to(hinted, regions, hinted.spread, 0), hinted_.shares);
  Values evidence = belief.by_region();
  for (int i = 0; i < regions.count(); ++i) {
    evidence[i] =
        kHintedWeight * by_looks[i] + kSeenWeight * by_place[i] - std::max(evidence[i] - kMostPrior, 0.f);
  }
  belief.add(evidence);
  return true;
}

void Subject::remember(std::shared_ptr<const Scene::Data> scene, const Plane& map) {
  Frame frame = frame_of(last_ = std::move(scene), map);
  const float least = kLeastShown * seen_.area * std::pow(kPatience, static_cast<float>(hidden_frames_));
  if (frame.area > least) {
    seen_ = std::move(frame);
    hidden_frames_ = 0;
  } else {
    hidden_frames_ = std::min(hidden_frames_ + 1, kLongestWait);
  }
}

}  // namespace ifisl
