// The largest crop of an aspect spans one axis of the image, so it only has to slide along the other.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/errors.hpp"
#include "ifisl/result.hpp"

namespace ifisl {
namespace {

constexpr int kSteps = 1000;
// Heads are on top, and narrower than bodies: the extra cost of what is cut off the main object's top.
constexpr double kTopCost = 3;
constexpr double kHeadroom = 0.025;  // of the image's height
// Of the saliency, per squared image length off centre. It decides among crops that keep about as much, so
// that a small change in the map cannot move the crop far.
constexpr double kCentring = 0.5;

struct Interval {
  std::int64_t begin, end;
};

class Profile {
 public:
  // `mass` covers the positions from `start` to `end`.
  Profile(const std::vector<double>& mass, double start, double end)
      : before_(mass.size() + 1), start_(start), length_(end - start) {
    std::partial_sum(mass.begin(), mass.end(), before_.begin() + 1);
  }
  // Positions run 0..1.
  double share_before(double position) const {
    const double cell = std::clamp((position - start_) / length_, 0.0, 1.0) * cells();
    const std::size_t low = std::min(static_cast<std::size_t>(cell), before_.size() - 2);
    return (before_[low] + (cell - static_cast<double>(low)) * (before_[low + 1] - before_[low])) /
           before_.back();
  }
  double centre() const {
    return start_ +
           length_ *
               (1 - (std::accumulate(before_.begin(), before_.end(), 0.0) / before_.back() - 0.5) / cells());
  }

 private:
  double cells() const { return static_cast<double>(before_.size() - 1); }
  std::vector<double> before_;
  double start_, length_;
};

// Where a window starts. `mass` is empty when nothing stands out. `top` is the main object's, in 0..1, for a
// window that slides up and down.
int slide(int window, int length, const std::vector<double>& mass, Interval content,
          const std::vector<Interval>& protect, std::optional<double> top) {
  const std::int64_t room = length - window;
  std::vector<std::int64_t> starts{room / 2};
  for (int step = 0; step <= kSteps; ++step) starts.push_back(room * step / kSteps);
  for (const Interval& region : protect) starts.insert(starts.end(), {region.begin, region.end - window});

  const Profile profile(mass.empty() ? std::vector<double>{1} : mass, 1.0 * content.begin / length,
                        1.0 * content.end / length);
  const double centre = profile.centre();
  std::tuple<int, std::int64_t, double> best{-1, 0, 0};
  std::int64_t best_start = 0;
  for (std::int64_t start : starts) {
    start = std::clamp<std::int64_t>(start, 0, room);
    int whole = 0;
    std::int64_t covered = 0;
    for (const Interval& region : protect) {
      whole += region.begin >= start && region.end <= start + window;
      covered +=
          std::max<std::int64_t>(std::min(region.end, start + window) - std::max(region.begin, start), 0);
    }
    const double from = static_cast<double>(start) / length,
                 to = static_cast<double>(start + window) / length;
    const double off_centre = (from + to) / 2 - centre;
    const double cut = top ? std::clamp(from + kHeadroom, *top, 1.0) : 0;
    const double top_lost = top ? profile.share_before(cut) - profile.share_before(*top) : 0;
    const double score = profile.share_before(to) - profile.share_before(from) -
                         kCentring * off_centre * off_centre - kTopCost * top_lost;
    if (const std::tuple rank(whole, covered, std::round(score * 1e14)); rank > best)
      best = rank, best_start = start;
  }
  return static_cast<int>(best_start);
}

}  // namespace

Box Location::crop_box(double aspect, const std::vector<Box>& protect) const {
  require(width_ > 0, "the location is empty: get one from Result::locate");
  require(aspect > 0 && std::isfinite(aspect), "aspect must be a positive number, width / height, not ",
          aspect);
  const bool sideways = aspect * height_ < width_;
  const int length = sideways ? width_ : height_;
  std::vector<Interval> regions;
  for (const Box& box : protect) {
    require(box.width > 0 && box.height > 0, "a region to protect is ", box.width, " x ", box.height,
            "; both sides must be at least 1");
    const std::int64_t begin = sideways ? box.x : box.y, end = begin + (sideways ? box.width : box.height);
    if (end > 0 && begin < length)
      regions.push_back({std::max<std::int64_t>(begin, 0), std::min<std::int64_t>(end, length)});
  }
  const int window = static_cast<int>(
      std::clamp<double>(std::round(sideways ? aspect * height_ : width_ / aspect), 1, length));
  if (sideways)
    return {slide(window, length, column_mass_, {content_.x, content_.x + content_.width}, regions, {}), 0,
            window, height_};
  std::optional<double> top;
  if (!boxes.empty()) top = static_cast<double>(boxes[0].y) / height_;
  return {0, slide(window, length, row_mass_, {content_.y, content_.y + content_.height}, regions, top),
          width_, window};
}

}  // namespace ifisl
