#include "matte/close_up.hpp"

#include <cmath>

#include "base/errors.hpp"
#include "matte/mask_input.hpp"
#include "matte/parts.hpp"
#include "scene/objectness.hpp"

namespace ifisl {
namespace {

float knob(const char* name, float usual) { const char* v = std::getenv(name); return v ? std::atof(v) : usual; }

constexpr float kMostLogit = 8;
constexpr std::size_t kMostRounds = 6;  // further clicks share runs of the network

// A plane that covers `from`, over `to` at another size. Both are boxes of one picture. The rest is `outside`.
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

Box united(const Box& a, const Box& b) {
  if (a.width == 0) return b;
  const int left = std::min(a.x, b.x), top = std::min(a.y, b.y);
  return {left, top, std::max(a.x + a.width, b.x + b.width) - left, std::max(a.y + a.height, b.y + b.height) - top};
}

// The pixels of `photo` under the cells that may be object.
Box candidates(const Plane& logits, const Box& photo) {
  const Box cells = extent_over(logits, knob("K_CAND", -1.5f));
  const auto scaled = [](std::int64_t cell, int pixels, int count) { return static_cast<int>(cell * pixels / count); };
  const int left = scaled(cells.x, photo.width, logits.width), top = scaled(cells.y, photo.height, logits.height);
  if (cells.width == 0) return {};
  return {left, top, std::max(scaled(cells.x + cells.width, photo.width, logits.width) - left, 1),
          std::max(scaled(cells.y + cells.height, photo.height, logits.height) - top, 1)};
}

// With room for the parts that the map has missed.
Box with_room(const Box& box, const Box& photo) {
  const float kRoom = knob("K_ROOM", 0.1f);
  const auto room = [&](int side) { return static_cast<int>(kRoom * (side + std::max(box.width, box.height)) / 2) + 8; };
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
  const Box near = intersection({click.x - kMaskClueStride, click.y - kMaskClueStride, 2 * kMaskClueStride + 1, 2 * kMaskClueStride + 1},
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

class CloseUpMasking : public Masking {
 public:
  explicit CloseUpMasking(const MaskJob& job)
      : job_(job),
        photo_(job.photo()),
        whole_{0, 0, photo_.width(), photo_.height()},
        size_(input_size(job.model.graphs[job.graph])),
        cells_{size_.width / kMaskClueStride, size_.height / kMaskClueStride} {
    place_hints();
    const Plane logits = logits_of(knob("K_GUIDED", 0) ? job.guided_map : job.map, job.scene.parameters.head_slope / knob("K_GAIN", 1));
    const Box found = candidates(logits, whole_);
    look_at(found.width ? with_room(found, whole_) : whole_);
    prior_ = reframed(logits, whole_, window_, cells_, -kMostLogit);
    if (found.width == 0) alpha_ = Plane(size_.width, size_.height, 0), softness_ = Plane(cells_.width, cells_.height, 0);
  }

  std::optional<Request> request() override {
    if (alpha_.size()) {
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
      if (contains(window_, click.x, click.y) && !obeys(click)) merge(proposed, in_window(click, size_), alpha_);
    }
  }

  Mask finish() override {
    Mask mask{window_, Matte(size_.width, size_.height), planes_of(close_up_.rgb), std::move(softness_), {}};
    write_levels(alpha_[0], alpha_.size(), mask.alpha[0]);
    for (float& value : mask.softness.values) value *= 255;
    return mask;
  }

 private:
  // From the hints' pixels to the photo's.
  void place_hints() {
    const Box content = job_.scene.content.at(job_.hints.size.width, job_.hints.size.height);
    const auto x_of = [&](double x) { return static_cast<int>(std::floor((x - content.x) * whole_.width / content.width)); };
    const auto y_of = [&](double y) { return static_cast<int>(std::floor((y - content.y) * whole_.height / content.height)); };
    for (const auto& [x, y, keep] : job_.hints.clicks) {
      if (contains(content, x, y)) clicks_.push_back({x_of(x + 0.5), y_of(y + 0.5), keep});
    }
    if (const auto& box = job_.hints.box)
      box_ = Box{x_of(box->x), y_of(box->y), x_of(box->x + box->width) - x_of(box->x), y_of(box->y + box->height) - y_of(box->y)};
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
        wanted = united(wanted, intersection({x - reach, y - reach, 2 * reach + 1, 2 * reach + 1}, whole_));
    }
    if (wanted.width > window_.width || wanted.height > window_.height) {
      alpha_ = reframed(alpha_, window_, wanted, size_, 0);
      softness_ = reframed(softness_, window_, wanted, cells_, 0);
      look_at(wanted);
    }
    prior_ = resize(logits_of(alpha_, knob("K_PRIOR", 1.5f)), cells_.width, cells_.height);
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

std::unique_ptr<Masking> close_up_masking(const MaskJob& job) { return std::make_unique<CloseUpMasking>(job); }

}  // namespace ifisl
