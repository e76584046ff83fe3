// The mask stage of `studio` files of format 2, and all else that only they need. Their mask network sees the
// whole photo and goes by its colours, so rules take back what it does where those cannot be trusted. Its
// weights depend on every number here.
#include "matte/format_2.hpp"

#include <cmath>

#include "base/errors.hpp"

namespace ifisl {
namespace {

// For each pixel, in 0..255, from two histograms of brightness and tint: the sure object's and background's.
struct Verdicts {
  Plane object_odds;       // the log of how much likelier its colour is on the object; 128 is even
  Plane background_share;  // the log of how much of the background has its colour
};

constexpr int kSteps = 32, kBins = kSteps * kSteps * kSteps;

Buffer<int> bins_of(const Colours& rgb) {
  Buffer<int> bins(rgb[0].size());
  const float *red = rgb[0][0], *green = rgb[1][0], *blue = rgb[2][0];
  // Most colours are near grey, so the steps are finest there.
  const auto step = [](float tint) {
    return static_cast<int>(kSteps / 2 * (1 + tint / (std::abs(tint) + 0.15f)));
  };
  for (int i = 0, count = rgb[0].size(); i < count; ++i) {
    const float sum = red[i] + green[i] + blue[i], scale = 1 / (sum + 60);
    bins[i] =
        (static_cast<int>(sum * (kSteps / 766.f)) * kSteps + step((red[i] - green[i]) * scale)) * kSteps +
        step(((red[i] + green[i]) / 2 - blue[i]) * scale);
  }
  return bins;
}

// The log of each bin's share of the pixels whose alpha is near `level`.
Buffer<float> log_shares(const Buffer<int>& bins, const Plane& alpha, float level) {
  constexpr int kBorder = kSteps * kSteps;
  Buffer<float> counts(kBins + 2 * kBorder, 0), smoothed = counts;
  double total = 1;
  for (int i = 0; i < alpha.size(); i += 3) {
    const float sureness = std::max(1 - std::abs(alpha.values[i] - level) / 128, 0.f);
    counts[kBorder + bins[i]] += sureness * sureness;
    total += sureness * sureness;
  }
  // No tint reaches the last step at either end, so next to nothing wraps around.
  for (int stride : {1, kSteps, kSteps * kSteps}) {
    for (int i = kBorder; i < kBorder + kBins; ++i)
      smoothed[i] = 0.25f * (counts[i - stride] + counts[i + stride]) + 0.5f * counts[i];
    counts.swap(smoothed);
  }
  constexpr float kUnseen = 1e-5f;
  Buffer<float> logs(kBins, std::log(kUnseen));
  for (int i = 0; i < kBins; ++i) {
    if (counts[kBorder + i] > 0)
      logs[i] = std::log(counts[kBorder + i] / static_cast<float>(total) + kUnseen);
  }
  return logs;
}

Verdicts classify_colours(const Colours& rgb, const Plane& alpha) {
  const Buffer<int> bins = bins_of(rgb);
  const Buffer<float> object = log_shares(bins, alpha, 255), background = log_shares(bins, alpha, 0);
  Verdicts verdicts{Plane(alpha.width, alpha.height), Plane(alpha.width, alpha.height)};
  for (int i = 0; i < alpha.size(); ++i) {
    verdicts.object_odds.values[i] = 128 + 16 * (object[bins[i]] - background[bins[i]]);
    verdicts.background_share.values[i] = 280 + 24 * background[bins[i]];
  }
  return verdicts;
}

// Of the blur that finds what is near, as a share of the map's side. It reaches about twice as far.
constexpr float kReach = 1 / 36.f, kHintedReach = 1 / 80.f;

// Fades the mask's object, or else its background, with the distance from the map's.
void limit(const Plane& map, bool object, float reach, Matte& mask) {
  Plane side = resize(map, map.width / 4, map.height / 4);
  for (float& level : side.values) level = (level > 127) == object ? 16 * 255 : 0;
  const Plane most = resize(blur(side, reach * side.width), map.width, map.height);
  const int flip = object ? 0 : 255;
  for (int i = 0; i < mask.size(); ++i)
    mask.values[i] =
        static_cast<std::uint8_t>(std::min(mask.values[i] ^ flip, static_cast<int>(most.values[i])) ^ flip);
}

// Fills the area around (x, y) in which the map is sure of the click's side, and the mask is not.
void take_back(const Plane& map, int x, int y, bool keep, Matte& mask) {
  const std::uint8_t wanted = keep ? 255 : 0;
  if (keep == (mask[y][x] > 127)) return;
  Buffer<int> waiting{y * map.width + x};
  while (!waiting.empty()) {
    const int at = waiting.back(), column = at % map.width;
    waiting.pop_back();
    if (at < 0 || at >= map.size() || mask.values[at] == wanted || std::abs(map.values[at] - wanted) > 64)
      continue;
    mask.values[at] = wanted;
    waiting.insert(waiting.end(),
                   {at - map.width, at + map.width, at - (column > 0), at + (column + 1 < map.width)});
  }
}

// Clears the faint islands around the object, and the faint hollows in it, unless the map has them too.
void clear_haze(const Plane& map, Matte& mask) {
  constexpr int kVeil = 12, kSolid = 200;  // levels
  for (const int flip : {0, 255}) {
    const auto level = [&](int i) { return mask.values[i] ^ flip; };
    const auto parts = parts_where(mask.width, mask.height, [&](int i) { return level(i) > kVeil; });
    Buffer<int> support(parts.count, 0);  // a tenth of a part has to be solid
    for (int i = 0; i < mask.size(); ++i) {
      const bool mapped = (map.values[i] > 127) != (flip > 0) && level(i) > 127;
      support[parts.of[i]] += mapped ? 99 : level(i) > kSolid ? 9 : -1;
    }
    for (int i = 0; i < mask.size(); ++i) {
      if (support[parts.of[i]] < 0) mask.values[i] = static_cast<std::uint8_t>(flip);
    }
  }
}

// Leaves the mask free only near the map's outline.
void stay_near(const Plane& map, Matte& mask) {
  for (bool object : {true, false}) limit(map, object, kReach, mask);
}

// Lets nothing grow far from the guided map, and takes back what changed under a click.
void obey_hints(const Plane& map, const CheckedHints& hints, const Content& content, Matte& mask) {
  limit(map, true, kHintedReach, mask);
  const Box photo = content.at(hints.size.width, hints.size.height);
  for (const Click& click : hints.clicks) {
    if (!contains(photo, click.x, click.y)) continue;
    take_back(map, static_cast<int>((click.x - photo.x + 0.5) * map.width / photo.width),
              static_cast<int>((click.y - photo.y + 0.5) * map.height / photo.height), click.keep, mask);
  }
}

constexpr float kLeastArea = 0.005f;  // of the picture
constexpr float kLeastKept = 0.2f;    // of the surface

// The steepest colour's slope, squared, in levels over two pixels; 0 on the picture's border.
Plane squared_slopes(const Colours& rgb) {
  Plane slopes(rgb[0].width, rgb[0].height, 0);
  for (const Plane& colour : rgb) {
    const Plane smooth = blur(colour, 1);
    for (int y = 1, width = slopes.width; y + 1 < slopes.height; ++y) {
      const float *above = smooth[y - 1], *row = smooth[y], *below = smooth[y + 1];
      float* out = slopes[y];
      for (int x = 1; x + 1 < width; ++x) {
        const float across = row[x + 1] - row[x - 1], down = below[x] - above[x];
        out[x] = std::max(out[x], across * across + down * down);
      }
    }
  }
  return slopes;
}

// An edge is some pixels wide and part of no surface, so mending leaves a slit along it.
void close_seams(Plane mended, Matte& mask) {
  constexpr float kSigma = 4;
  Plane around(mask.width, mask.height);
  std::copy(mask.values.begin(), mask.values.end(), around[0]);
  around = blur(around, kSigma), mended = blur(mended, 2 * kSigma);
  for (int i = 0; i < mask.size(); ++i) {
    if (mended.values[i] > 0 && around.values[i] > 140) mask.values[i] = 255;
  }
}

void fill_surfaces(const Plane& slopes, float least, Matte& mask) {
  const int width = mask.width;
  // The first is the backdrop, since it holds the border.
  const auto surfaces =
      parts_where(width, mask.height, [&](int i) { return slopes.values[i] <= least * least; });
  Buffer<float> area(surfaces.count, 0), kept(surfaces.count, 0);
  for (int i = 0; i < mask.size(); ++i)
    ++area[surfaces.of[i]], kept[surfaces.of[i]] += mask.values[i] / 255.f;

  Plane mended(width, mask.height, 0);
  bool any = false;
  for (int i = 0; i < mask.size(); ++i) {
    const int surface = surfaces.of[i];
    if (surface == 0 || area[surface] < kLeastArea * mask.size() ||
        kept[surface] < kLeastKept * area[surface])
      continue;
    if (mask.values[i] < 128) mended.values[i] = 1, any = true;
    mask.values[i] = 255;
  }
  if (any) close_seams(std::move(mended), mask);
}

// On a plain backdrop, a smooth surface that edges enclose is kept whole if the network keeps enough of it.
void keep_surfaces_whole(const Colours& rgb, float spread, Matte& mask) {
  const Plane slopes = squared_slopes(rgb);
  // Strong edges leave a shaded surface in one piece. Only faint ones may close its lit side.
  for (float least : {2.f, 1.4f}) fill_surfaces(slopes, least * (1 + 0.25f * spread), mask);
}

// The network learned from maps that were most often too small where in doubt, so the odds are squared.
float firmer(float chance) {
  const float squared = 0.03f + 0.94f * chance * chance / (chance * chance + (1 - chance) * (1 - chance));
  return chance > 0.5f ? std::max(chance, squared) : std::min(chance, squared);
}

// The background's root mean square distance from its colour nearby; next to 0 on a plain backdrop.
Plane background_spread(const Colours& rgb, const Plane& alpha, const SureColours& sure) {
  const auto [width, height] = sure.cells();
  Plane squares(alpha.width, alpha.height, 0);
  for (const Plane& colour : rgb) {
    for (int i = 0; i < squares.size(); ++i) squares.values[i] += colour.values[i] * colour.values[i];
  }
  Plane spread = NearbyMean(resize(alpha, width, height), 0)(resize(squares, width, height));
  for (int i = 0; i < spread.size(); ++i) {
    float variance = spread.values[i];
    for (const Plane& mean : sure.background) variance -= mean.values[i] * mean.values[i];
    spread.values[i] = std::sqrt(std::max(variance, 0.f));
  }
  return spread;
}

class Format2Masking : public Masking {
 public:
  Format2Masking(const MaskJob& job) : job_(job), size_(input_size(job.model.graphs[job.graph])) {
    rgb_ = planes_of(make_network_input(job.photo(), size_, job.scene.underlay).rgb);
    map_ = resize(job.map, size_.width, size_.height);
    for (float& value : map_.values) value = 255 * firmer(std::clamp(value, 0.f, 1.f));
  }

  std::optional<Request> request() override {
    if (mask_.size()) return std::nullopt;
    write_mask_clues();
    return Request{job_.graph, {{clues_.data(), size_.height, size_.width, kFormat2Clues, Sample::u8}}};
  }

  void take(const Features& outputs) override {
    constexpr float kPlainSpread = 8;  // levels; on such a background, colour alone tells an object
    mask_ = Matte(size_.width, size_.height);
    write_levels(alpha_of(outputs, size_), mask_.size(), mask_[0]);
    const auto median = spread_.values.begin() + spread_.size() / 2;
    std::nth_element(spread_.values.begin(), median, spread_.values.end());
    *median < kPlainSpread ? keep_surfaces_whole(rgb_, *median, mask_) : stay_near(map_, mask_);
    clear_haze(map_, mask_);
    if (job_.guided) obey_hints(map_, job_.hints, job_.scene.content, mask_);
  }

  Mask finish() override {
    const PixelReader photo = job_.photo();
    return {
        {0, 0, photo.width(), photo.height()}, std::move(mask_), std::move(rgb_), {}, Plane(1, 1, 1), {}, 0};
  }

 private:
  // The edge network's eight, and then how the pixel compares with the background: nearby, and by the
  // histograms.
  void write_mask_clues() {
    const SureColours sure = find_sure_colours(rgb_, map_, kSureCellSide);
    const Enlarger cells(sure.cells(), size_, {0, 0, size_.width, size_.height});
    spread_ = background_spread(rgb_, map_, sure);
    const Plane spread = cells(spread_);
    const Colours background{cells(sure.background[0]), cells(sure.background[1]), cells(sure.background[2])};
    const Verdicts verdicts = classify_colours(rgb_, map_);
    Buffer<std::uint8_t> first(std::size_t{kEdgeClues} * map_.size());
    write_edge_clues(rgb_, map_, {}, sure, cells, first.data());
    clues_.resize(2 * first.size());
    std::uint8_t* clue = clues_.data();
    const auto add = [&](float value) {
      *clue++ = static_cast<std::uint8_t>(std::clamp(value + 0.5f, 0.f, 255.f));
    };
    for (int i = 0; i < map_.size(); ++i) {
      clue = std::copy_n(&first[kEdgeClues * i], kEdgeClues, clue);
      float squared = 0, along = 0, brightness = 1;
      for (int c = 0; c < 3; ++c) {
        const float behind = background[c].values[i], offset = rgb_[c].values[i] - behind;
        add(128 + 8 * offset / std::sqrt(std::abs(offset) + 1));
        squared += offset * offset, along += offset * behind, brightness += behind * behind;
      }
      const float distance = std::sqrt(squared);
      add(255 * distance / (distance + 3 * spread.values[i] + 2));
      add(20 * std::sqrt(spread.values[i]));
      add(2 * coded_distance(std::abs(squared - along * along / brightness)));  // what no shadow explains
      add(verdicts.object_odds.values[i]), add(verdicts.background_share.values[i]);
    }
  }

  const MaskJob job_;
  const Size size_;
  Colours rgb_;
  Plane map_, spread_;
  Buffer<std::uint8_t> clues_;
  Matte mask_;
};

}  // namespace

std::unique_ptr<Masking> format_2_masking(const MaskJob& job) {
  return std::make_unique<Format2Masking>(job);
}

}  // namespace ifisl
