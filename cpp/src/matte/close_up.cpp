#include "matte/close_up.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "kernels/matrices.hpp"
#include "matte/mask_input.hpp"
#include "scene/objectness.hpp"

namespace ifisl {
namespace {

constexpr float kMostLogit = 8;
constexpr float kCandidate = -1.5f;     // a logit from which the close-up takes a cell in
constexpr float kMaskSlope = 1.5f;      // of the mask's logits, as training has it for a map
constexpr std::size_t kMostRounds = 3;  // further clicks share runs of the network

// A plane that covers `from`, over `to` at another size. Both are boxes of one picture. The rest is
// `outside`.
Plane reframed(const Plane& plane, const Box& from, const Box& to, Size size, float outside) {
  const auto axis = [](int count, int first, int length, int source_first, int source_length, int cells) {
    std::vector<std::optional<Between>> taps(count);
    for (int i = 0; i < count; ++i) {
      const double share = (first + (i + 0.5) * length / count - source_first) / source_length;
      if (share >= 0 && share <= 1) taps[i].emplace(share * cells, cells);
    }
    return taps;
  };
  const auto columns = axis(size.width, to.x, to.width, from.x, from.width, plane.width),
             rows = axis(size.height, to.y, to.height, from.y, from.height, plane.height);
  Plane result(size.width, size.height, outside);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; rows[y] && x < size.width; ++x) {
      if (columns[x]) result[y][x] = sample_at(plane, *columns[x], *rows[y]);
    }
  }
  return result;
}

Plane logits_of(Plane chances, float slope) {
  for (float& value : chances.values) {
    const float chance = std::clamp(value, 1e-6f, 1 - 1e-6f);
    value = std::clamp(std::log(chance / (1 - chance)) / slope, -kMostLogit, kMostLogit);
  }
  return chances;
}

// The pixels of `photo` under the cells that may be object.
Box candidates(const Plane& logits, const Box& photo) {
  const Box cells = extent_over(logits, kCandidate);
  const auto scaled = [](std::int64_t cell, int pixels, int count) {
    return static_cast<int>(cell * pixels / count);
  };
  const int left = scaled(cells.x, photo.width, logits.width),
            top = scaled(cells.y, photo.height, logits.height);
  return {left, top, std::max(scaled(cells.x + cells.width, photo.width, logits.width) - left, 1),
          std::max(scaled(cells.y + cells.height, photo.height, logits.height) - top, 1)};
}

// With room for the parts that the map has missed.
Box with_room(const Box& box, const Box& photo, float share) {
  const auto room = [&](int side) {
    return static_cast<int>(share * (side + std::max(box.width, box.height)) / 2) + 8;
  };
  const int across = room(box.width), down = room(box.height);
  return intersection({box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down}, photo);
}

// Takes from `proposed` the change in the click's direction that touches the click, with its faint rim.
void merge(const Plane& proposed, const Click& click, Plane& alpha) {
  constexpr float kLeastChange = 0.15f;
  const float sign = click.keep ? 1.f : -1.f;
  const auto change = [&](int i) { return sign * (proposed.values[i] - alpha.values[i]); };
  const auto parts = parts_where(alpha.width, alpha.height, [&](int i) { return change(i) > kLeastChange; });
  Buffer<std::uint8_t> touched(parts.count, 0);
  const Box near = intersection({click.x - kMaskClueStride, click.y - kMaskClueStride,
                                 2 * kMaskClueStride + 1, 2 * kMaskClueStride + 1},
                                {0, 0, alpha.width, alpha.height});
  for (int y = near.y; y < near.y + near.height; ++y) {
    for (int i = y * alpha.width + near.x; i < y * alpha.width + near.x + near.width; ++i)
      touched[parts.of[i]] = change(i) > kLeastChange;
  }
  Plane share(alpha.width, alpha.height);
  for (int i = 0; i < share.size(); ++i) share.values[i] = touched[parts.of[i]];
  share = blur(share, 2);
  for (int i = 0; i < alpha.size(); ++i)
    alpha.values[i] += sign * std::min(8 * share.values[i], 1.f) * std::max(change(i), 0.f);
}

// 1 in hair, and 0 where the edge is hard.
Plane hair_in(const Plane& softness, const Box& window, const Box& photo) {
  constexpr float kHard = 0.06f, kSoft = 0.16f;  // the softness over which hair gets its freedom
  constexpr float kFading = 25;                  // over a 25th of the close-up
  Plane band = softness;
  // A whisker fades out before the close-up's border, unless that is the photo's.
  const auto fading = [](int cell, int cells, bool open_before, bool open_after) {
    const int depth = std::min(open_before ? cell : cells, open_after ? cells - 1 - cell : cells);
    return std::min(kFading * static_cast<float>(depth) / static_cast<float>(cells), 1.f);
  };
  for (int y = 0; y < band.height; ++y) {
    const float down = fading(y, band.height, window.y > 0, window.y + window.height < photo.height);
    for (int x = 0; x < band.width; ++x) {
      const float across = fading(x, band.width, window.x > 0, window.x + window.width < photo.width);
      band[y][x] = down * across * std::min((band[y][x] - kHard) / (kSoft - kHard), 1.f);
    }
  }
  return clipped(std::move(band));
}

// A wire or a spoke that is finer than the mask's pixels is as faint there as a hair, and gets its freedom.
Plane with_fine_lines(Plane hair, const Plane& alpha) {
  constexpr float kAround = 1.5f, kMostAround = 0.3f, kGain = 12;  // beside a solid part, more is covered
  Plane ridges = blur(alpha, kAround);
  for (int i = 0; i < ridges.size(); ++i) {
    float& around = ridges.values[i];
    around = around < kMostAround ? std::max(alpha.values[i] - around, 0.f) : 0;
  }
  ridges = blur(ridges, 1);
  for (int i = 0; i < hair.size(); ++i) hair.values[i] = std::max(hair.values[i], kGain * ridges.values[i]);
  return clipped(std::move(hair));
}

// Outside hair, a doubtful part is decided, since it would show as a haze.
Plane hardened(Plane alpha, const Plane& hair) {
  constexpr float kGain = 3;
  for (int i = 0; i < alpha.size(); ++i)
    alpha.values[i] = 0.5f + (alpha.values[i] - 0.5f) * (kGain - (kGain - 1) * hair.values[i]);
  return clipped(std::move(alpha));
}

// 1 in hair, and along the outline. `scale` is the mask's pixels for each of the photo's.
Plane unknown_band(const Plane& alpha, const Plane& hair, float scale) {
  // The band has room for a photo's own blur. In a wider one, colour draws the outline into shadows.
  constexpr float kLeastReach = 0.5f, kPhotosBlur = 1.7f, kMostReach = 3, kGain = 9;
  Plane inside = alpha;
  for (float& value : inside.values) value = value > 0.5f;
  Plane band = blur(inside, std::clamp(kPhotosBlur * scale, kLeastReach, kMostReach));
  for (int i = 0; i < band.size(); ++i)
    band.values[i] = std::max(kGain * std::min(band.values[i], 1 - band.values[i]), hair.values[i]);
  return clipped(std::move(band));
}

class CloseUpMasking : public Masking {
 public:
  explicit CloseUpMasking(const MaskJob& job)
      : job_(job),
        photo_(job.photo()),
        whole_{0, 0, photo_.width(), photo_.height()},
        size_(input_size(job.model.graphs[job.graph])),
        cells_{size_.width / kMaskClueStride, size_.height / kMaskClueStride} {
    place_hints();
    const Plane logits = logits_of(job.map, job.scene.parameters.head_slope / job.parameters.mask_gain);
    look_at(with_room(candidates(logits, whole_), whole_, job.parameters.mask_room));
    prior_ = reframed(logits, whole_, window_, cells_, -kMostLogit);
  }

  std::optional<Request> request() override {
    if (alpha_.size()) {
      while (mended_ < clicks_.size() && obeys(clicks_[mended_])) told_ = ++mended_;
      if (mended_ == clicks_.size()) return std::nullopt;
      start_round();
    }
    std::vector<Click> told;
    for (std::size_t i = 0; i < told_; ++i) {
      if (contains(window_, clicks_[i].x, clicks_[i].y)) told.push_back(in_window(clicks_[i], cells_));
    }
    clues_ = mask_clues(prior_, told, box_ ? std::optional(in_window(*box_)) : std::nullopt);
    return Request{job_.graph,
                   {{close_up_.rgb[0], size_.height, size_.width, 3, Sample::u8},
                    {clues_[0], cells_.height, cells_.width, kMaskClues, Sample::u8}}};
  }

  void take(const Features& outputs) override {
    alpha_of(outputs, size_);
    for (const FeatureMap& map : {outputs.softness, outputs.error}) {
      require(map.width == cells_.width && map.height == cells_.height,
              "the network's 'softness' and 'error' outputs must have the height and width of its 'clues'");
    }
    const Plane proposed = plane_of(outputs.alpha);
    error_ = plane_of(outputs.error);
    if (told_ == 0) alpha_ = proposed, softness_ = plane_of(outputs.softness);
    for (; mended_ < told_; ++mended_) {
      const Click& click = clicks_[mended_];
      if (!obeys(click)) merge(proposed, in_window(click, size_), alpha_);
    }
  }

  Mask finish() override {
    Mask mask{window_, Matte(size_.width, size_.height), planes_of(close_up_.rgb), softness_, {}, {},
              stray()};
    mask.hair =
        with_fine_lines(resize(hair_in(softness_, window_, whole_), size_.width, size_.height), alpha_);
    alpha_ = hardened(std::move(alpha_), mask.hair);
    write_levels(alpha_[0], alpha_.size(), mask.alpha[0]);
    mask.unknown = unknown_band(
        alpha_, mask.hair,
        static_cast<float>(size_.width) / static_cast<float>(std::max(window_.width, window_.height)));
    for (float& value : mask.softness.values) value *= 255;
    return mask;
  }

 private:
  // The output of error learned from drawn outlines, which hide what goes wrong in hair. So that is added.
  float stray() const {
    constexpr float kWrongInHair = 0.25f;  // benchmarks.mending scores it
    return 100 * (mean(error_.values) + kWrongInHair * mean(softness_.values)) /
           std::max(mean(alpha_.values), 1e-4f);
  }

  // From the hints' pixels to the photo's.
  void place_hints() {
    const Box content = job_.scene.content.at(job_.hints.size.width, job_.hints.size.height);
    const auto x_of = [&](double x) {
      return static_cast<int>(std::floor((x - content.x) * whole_.width / content.width));
    };
    const auto y_of = [&](double y) {
      return static_cast<int>(std::floor((y - content.y) * whole_.height / content.height));
    };
    for (const auto& [x, y, keep] : job_.hints.clicks) {
      if (contains(content, x, y)) clicks_.push_back({x_of(x + 0.5), y_of(y + 0.5), keep});
    }
    // A box that the map already fitted says nothing new, and would only tempt the network to fill it.
    if (const auto& box = job_.hints.box; box && job_.boxed)
      box_ = Box{x_of(box->x), y_of(box->y), x_of(box->x + box->width) - x_of(box->x),
                 y_of(box->y + box->height) - y_of(box->y)};
  }

  void look_at(const Box& window) {
    window_ = window;
    close_up_ = make_network_input(photo_.part(window), size_, job_.scene.underlay);
  }

  // The next clicks are told, with the mask so far as the map.
  void start_round() {
    told_ = std::min(told_ + (clicks_.size() + kMostRounds - 1) / kMostRounds, clicks_.size());
    Box wanted = window_;
    for (std::size_t i = mended_; i < told_; ++i) {
      const auto& [x, y, keep] = clicks_[i];
      const int reach = std::max(whole_.width, whole_.height) / 6;
      if (keep && !contains(window_, x, y))
        wanted = around(wanted, intersection({x - reach, y - reach, 2 * reach + 1, 2 * reach + 1}, whole_));
    }
    if (wanted.width > window_.width || wanted.height > window_.height) {
      alpha_ = reframed(alpha_, window_, wanted, size_, 0);
      softness_ = reframed(softness_, window_, wanted, cells_, 0);
      look_at(wanted);
    }
    prior_ = resize(logits_of(alpha_, kMaskSlope), cells_.width, cells_.height);
  }

  Click in_window(const Click& click, Size grid) const {
    return {static_cast<int>((click.x - window_.x + 0.5) * grid.width / window_.width),
            static_cast<int>((click.y - window_.y + 0.5) * grid.height / window_.height), click.keep};
  }

  Box in_window(const Box& box) const {
    const Click first = in_window({box.x, box.y, true}, cells_),
                last = in_window({box.x + box.width - 1, box.y + box.height - 1, true}, cells_);
    return {first.x, first.y, last.x + 1 - first.x, last.y + 1 - first.y};
  }

  bool obeys(const Click& click) const {
    if (!contains(window_, click.x, click.y)) return !click.keep;
    const Click pixel = in_window(click, size_);
    return std::abs(alpha_[pixel.y][pixel.x] - click.keep) < 0.02f;
  }

  const MaskJob job_;
  const PixelReader photo_;
  const Box whole_;
  const Size size_, cells_;
  std::vector<Click> clicks_;  // these and the boxes are in the photo's pixels
  std::optional<Box> box_;
  Box window_{};
  NetworkInput close_up_;
  Plane prior_;
  Grid<std::uint8_t> clues_;
  std::size_t told_ = 0, mended_ = 0;  // of the clicks
  Plane alpha_, softness_, error_;
};

}  // namespace

std::unique_ptr<Masking> close_up_masking(const MaskJob& job) {
  return std::make_unique<CloseUpMasking>(job);
}

}  // namespace ifisl
