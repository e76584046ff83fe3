#include "matte/matting.hpp"

#include <cmath>
#include <cstring>

#include "matte/close_up.hpp"
#include "matte/format_2.hpp"

namespace ifisl {
namespace {

constexpr double kLeastStep = 1.3, kMostStep = 3;

}  // namespace

Matte resize(const Matte& matte, Size size) {
  const PixelReader grey({matte[0], matte.width, matte.height, matte.width, Layout::grey});
  const Grid<std::uint8_t> thrice = resize(grey, size.width, size.height);
  Matte once(size.width, size.height);
  for (std::size_t i = 0; i < once.values.size(); ++i) once.values[i] = thrice.values[3 * i];
  return once;
}

Matting::Matting(const MaskJob& job)
    : model_(job.model),
      underlay_(job.scene.underlay),
      photo_(job.photo()),
      masking_(sees_pixels(model_.graphs[job.graph]) ? close_up_masking(job) : format_2_masking(job)),
      graph_(*find_graph(model_, kEdgeGraph)) {}

std::optional<Request> Matting::request() {
  if (masking_) {
    if (std::optional<Request> wanted = masking_->request()) return wanted;
    start_edges(std::exchange(masking_, nullptr)->finish());
  }
  while (tiles_->done()) {
    mask_.alpha = tiles_->finish();
    if (levels_left_ == 0) return std::nullopt;
    start_level(1.0 / levels_left_--);
  }
  const InputInfo& input = model_.graphs[graph_].inputs[0];
  clues_.resize(std::size_t{1} * input.height * input.width * input.channels);
  tiles_->write_next(sure_, mask_.softness, clues_.data());
  return Request{graph_, {{clues_.data(), input.height, input.width, input.channels, Sample::u8}}};
}

void Matting::take(const Features& outputs) {
  masking_ ? masking_->take(outputs)
           : tiles_->take_next(alpha_of(outputs, input_size(model_.graphs[graph_])),
                               parting_ ? mask_.hair : mask_.unknown);
}

Matte Matting::finish() {
  const Box& window = mask_.window;
  if (window.width == photo_.width() && window.height == photo_.height()) return std::move(mask_.alpha);
  Matte matte(photo_.width(), photo_.height(), 0);
  for (int y = 0; y < window.height; ++y)
    std::memcpy(matte[window.y + y] + window.x, mask_.alpha[y], window.width);
  return matte;
}

void Matting::start_edges(Mask mask) {
  mask_ = std::move(mask);
  Matte& alpha = mask_.alpha;
  Plane levels(alpha.width, alpha.height);
  std::copy(alpha.values.begin(), alpha.values.end(), levels[0]);
  sure_ = find_sure_colours(std::exchange(mask_.rgb, {}), levels, kSureCellSide);
  const int width = mask_.window.width, height = mask_.window.height;
  if (width < alpha.width || height < alpha.height)
    alpha = resize(alpha, {std::min(alpha.width, width), std::min(alpha.height, height)});
  const double growth = std::max(1.0 * width / alpha.width, 1.0 * height / alpha.height);
  levels_left_ = std::max(1, static_cast<int>(std::ceil(std::log(growth) / std::log(kMostStep))));
  // At the mask's own size, the edge network sees far enough to part locks of hair.
  start_level(has_object(mask_.hair) && growth > kLeastStep ? 0 : 1.0 / levels_left_--);
}

void Matting::start_level(double share) {
  parting_ = share == 0;
  const auto grown = [&](int from, int to) {
    return static_cast<int>(std::lround(from * std::pow(1.0 * to / from, share)));
  };
  const PixelReader window = photo_.part(mask_.window);
  const Size size{grown(mask_.alpha.width, window.width()), grown(mask_.alpha.height, window.height())};
  level_ = levels_left_ ? make_network_input(window, size, underlay_) : NetworkInput{};
  tiles_.emplace(levels_left_ ? PixelReader(level_.view()) : window, underlay_, mask_.alpha,
                 input_size(model_.graphs[graph_]));
}

}  // namespace ifisl
