#include "stream/subject.hpp"

#include <cmath>
#include <numeric>

#include "scene/pooling.hpp"

namespace ifisl {
namespace {

constexpr Falloff kFalloff{7, 16, 70};  // the weight of position falls while the subject is hidden

struct Ballot {
  float blank_for, blank_against;  // votes that decide a region which is like no sample
  float weight, least, most;       // of the logits
};
// The hinted frame votes by appearance: 0 for a region unlike any that it has, and strongly against one like
// its background. The last frame also votes by position: against new regions, but only weakly for its own
// subject, since its mask may be wrong.
constexpr Ballot kByLooks{0.03f, 0.03f, 3.5f, -16, 7};
constexpr Ballot kByPlace{5e-6f, 1e-3f, 1.2f, -7.5f, 2};

// The subject is hidden while it has less than this share of its area, which falls with each such frame.
constexpr float kLeastShown = 0.6f;
constexpr float kPatience = 0.95f;
constexpr int kLongestWait = 50;  // frames, after which these thresholds stop falling

Plane affinities_to(const Regions& samples, const Regions& regions, float spread, float by_place) {
  std::vector<int> all(samples.count());
  std::iota(all.begin(), all.end(), 0);
  return affinities(samples, all, regions, spread, {kFalloff.features, kFalloff.colour, by_place});
}

// The log odds of the subject's samples against the others.
Values votes_of(const Plane& alike, const Values& shares, const Ballot& ballot) {
  Values others = shares;
  for (float& share : others) share = 1 - share;
  Values votes = weigh(alike, shares);
  const Values against = weigh(alike, others);
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const float odds = (votes[i] + ballot.blank_for) / (against[i] + ballot.blank_against);
    votes[i] = std::clamp(ballot.weight * std::log(odds), ballot.least, ballot.most);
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
    : hinted_(frame_of(std::move(scene), map)), seen_(hinted_) {}

Values Subject::votes(const Regions& regions) const {
  const Regions& hinted = hinted_.scene->regions();
  if (regions.features.width != hinted.features.width) return {};
  const Plane alike = affinities_to(seen_.scene->regions(), regions, hinted.spread,
                                    kFalloff.place / static_cast<float>(1 + hidden_frames_));
  Values evidence = votes_of(alike, seen_.shares, kByPlace);
  const Values by_looks =
      votes_of(affinities_to(hinted, regions, hinted.spread, 0), hinted_.shares, kByLooks);
  for (int i = 0; i < regions.count(); ++i) evidence[i] += by_looks[i];
  return evidence;
}

void Subject::remember(std::shared_ptr<const Scene::Data> scene, const Plane& map) {
  Frame frame = frame_of(std::move(scene), map);
  const float least = kLeastShown * seen_.area * std::pow(kPatience, static_cast<float>(hidden_frames_));
  if (frame.area > least) {
    seen_ = std::move(frame);
    hidden_frames_ = 0;
  } else {
    hidden_frames_ = std::min(hidden_frames_ + 1, kLongestWait);
  }
}

}  // namespace ifisl
