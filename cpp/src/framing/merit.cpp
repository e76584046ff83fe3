#include "framing/merit.hpp"

#include <cmath>
#include <numeric>

namespace ifisl {
namespace {

constexpr double kMainHead = 0.7, kOtherHead = 0.3;
constexpr double kHeadsAlone = 1.7;  // times as much without the gaze, which is drawn to heads as well
constexpr double kSlicing = 0.15;    // the cost of cutting through a face
// A title that is cut through costs more than most of the objects do, and heads then count for more still.
constexpr double kTitle = 0.2, kSlicedTitle = 0.9, kHeadsOverTitles = 2.5;
constexpr double kTitleRoom = 0.03;  // of the picture's side: the map of lettering is coarse
constexpr double kMargins = 0.5;     // the cost of a crop that holds nothing but margins
// Per squared picture length off centre. It decides among crops that keep about as much, so that a small
// change in the map cannot move the crop far.
constexpr double kCentring = 0.3;
constexpr double kSure = 0.13;  // doubt up to this counts as none
// The gaze's share of the merit, in a window as long as the picture; the objects have the rest. It grows with
// doubt, and falls with the window's square: a narrow crop has no room to spare.
constexpr double kGaze = 0.8, kGazeInDoubt = 1.8, kMostGaze = 0.85;
constexpr double kGazeDown = 2;  // times as much up and down, where the gaze tells a top from legs
// Per squared picture length off the picture's centre, and squared unit of doubt. Without a map of the gaze,
// the middle stands for it. With one, this only draws the crop of an untrusted map back to the centre.
constexpr double kCentreBias = 400, kCentreBiasWithGaze = 80;
// Without a map of heads: they are on top, and narrower than bodies. This is the extra cost of what is cut
// off the main object's top, or off the room above it.
constexpr double kTopCost = 3, kTopRoom = 0.025;

// The parts of a head that a crop should hold whole, in shares of its box, with their worth. By Axis.
struct Part {
  Span span;
  double worth;
};
constexpr Part kParts[2][3] = {
    {{{0.15, 0.85}, 0.55}, {{0, 1}, 0.38}, {{-0.15, 1.15}, 0.03}},  // the eyes, the ears, and some room
    {{{0.28, 0.92}, 0.55}, {{-0.05, 1.02}, 0.38}, {{-0.16, 1.08}, 0.07}},  // eyes to mouth, head, headroom
};

double squared(double x) { return x * x; }

// Of the part that is in the picture.
double share_held(const Span& span, const Span& crop) {
  return std::min(span.overlap(crop) / span.overlap({}), 1.0);
}

}  // namespace

Shares::Shares(const std::vector<double>& profile, const Span& content)
    : before_(profile.size() + 1), content_(content) {
  std::partial_sum(profile.begin(), profile.end(), before_.begin() + 1);
}

double Shares::before(double position) const {
  const double cell = std::clamp((position - content_.begin) / content_.length(), 0.0, 1.0) *
                      static_cast<double>(before_.size() - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(cell), before_.size() - 2);
  return (before_[low] + (cell - static_cast<double>(low)) * (before_[low + 1] - before_[low])) /
         before_.back();
}

double Shares::centre() const {
  const double mean_before = std::accumulate(before_.begin(), before_.end(), 0.0) / before_.back() - 0.5;
  return content_.at(1 - mean_before / static_cast<double>(before_.size() - 1));
}

Merit::Merit(const Interest& interest, Axis axis, double window)
    : interest_(interest),
      axis_(axis),
      window_(window),
      mass_(interest.mass[axis], interest.content[axis]),
      gaze_(interest.gaze[axis], interest.content[axis]) {
  if (!mass_.empty()) {
    centre_ = mass_.centre();
  } else if (!interest.heads.empty()) {
    centre_ = interest.heads[0].region[axis].middle() + (axis == kDown ? 0.1 * window : 0);
  }
  // Like the gaze, the middle draws a wide crop. A narrow one would have its subject at the very edge.
  if (!gaze_.empty()) centre_ = Span{centre_, 0.5}.at(std::min(squared(window), 0.5));
}

double Merit::operator()(double start) const {
  const Span crop{start, start + window_};
  const bool follows_gaze = !gaze_.empty() && !(mass_.empty() && interest_.heads.empty());
  double merit = follows_gaze ? with_gaze(crop) : without_gaze(crop);
  merit += kMargins * interest_.content[axis_].overlap(crop) / window_;
  for (const Title& title : interest_.titles) {
    const double size = area_of(title.region) / area_of(interest_.titles[0].region);
    merit += title.weight * std::sqrt(size) * of_title(title.region[axis_], crop);
  }
  const double worth = interest_.titles.empty() ? follows_gaze ? 1 : kHeadsAlone : kHeadsOverTitles;
  for (const Head& head : interest_.heads) {
    const Head& main = interest_.heads[0];
    const double size = std::min(area_of(head.region) / area_of(main.region), 1.0);
    const Span& span = head.region[axis_];
    merit += worth * head.presence *
             ((&head == &main ? kMainHead : kOtherHead * size) * of_head(span, crop) -
              kSlicing * slicing(span, crop));
  }
  return merit;
}

double Merit::with_gaze(const Span& crop) const {
  const double gaze = gaze_.within(crop), centring = kCentring * squared(crop.middle() - centre_);
  if (mass_.empty()) return kMostGaze * gaze - centring;
  const double doubt = std::max(interest_.doubt - kSure, 0.0),
               distrust = std::max(interest_.doubt - 0.5, 0.0);
  const double wanted = (kGaze + kGazeInDoubt * doubt) * squared(window_) * (axis_ == kDown ? kGazeDown : 1);
  const double share = std::min(wanted, kMostGaze);
  return share * gaze + (1 - share) * of_objects(crop) - centring -
         kCentreBiasWithGaze * squared(distrust * (crop.middle() - 0.5));
}

double Merit::without_gaze(const Span& crop) const {
  const double bias = kCentreBias * squared(std::max((mass_.empty() ? 0.5 : interest_.doubt) - kSure, 0.0));
  const double merit = (mass_.empty() ? 0 : of_objects(crop)) - bias * squared(crop.middle() - 0.5) -
                       kCentring * squared(crop.middle() - centre_);
  return merit / std::max(2 * bias * squared((1 - window_) / 2), 1.0);  // a head outweighs even a strong bias
}

double Merit::of_objects(const Span& crop) const {
  const double kept = mass_.within(crop);
  if (axis_ == kAcross || !interest_.top) return kept;
  const double top = *interest_.top;
  return kept - kTopCost * mass_.within({top, std::max(crop.begin + kTopRoom, top)});
}

// 1 for a whole head with room around it, and 0 for one that is left out.
double Merit::of_head(const Span& head, const Span& crop) const {
  double merit = 0;
  for (const Part& part : kParts[axis_]) {
    const Span span = head.part(part.span.begin, part.span.end);
    if (span.overlap({}) <= window_) {
      merit += part.worth * std::max(1 - 4 * (1 - share_held(span, crop)), 0.0);
    } else if (&part == kParts[axis_]) {  // a face too large to hold, so the crop takes its middle
      merit += part.worth * std::max(1 - 3 * std::abs(crop.middle() - span.middle()) / span.length(), 0.0);
    } else if (&part == kParts[axis_] + 1 && head.length() <= window_) {  // a head that only just fits
      merit += part.worth * std::max(1 - 4 * (1 - share_held(head, crop)), 0.0);
    }
  }
  return merit;
}

// Most for a title that is held with room around it, 0 for one that is left well out, and least between.
double Merit::of_title(const Span& title, const Span& crop) const {
  const auto cutting = [&](double edge) {
    const double depth = std::min(edge - title.begin, title.end - edge) / kTitleRoom;
    return edge > 1e-6 && edge < 1 - 1e-6 ? squared(std::clamp(1 + depth * 0.75, 0.0, 1.0)) : 0;
  };
  return kTitle * share_held(title, crop) - kSlicedTitle * std::max(cutting(crop.begin), cutting(crop.end));
}

// 1 where the crop's edge runs through a face that would fit.
double Merit::slicing(const Span& head, const Span& crop) const {
  const Span face = head.part(kParts[axis_][0].span.begin, kParts[axis_][0].span.end);
  const double held = share_held(face, crop);
  return face.length() <= window_ ? std::min(8 * std::min(held, 1 - held), 1.0) : 0;
}

}  // namespace ifisl
