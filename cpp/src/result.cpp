#include "result.hpp"

#include "errors.hpp"
#include "pooling.hpp"
#include "rendering.hpp"

namespace ifisl {

Result::Result() = default;
Result::Result(Result&&) noexcept = default;
Result& Result::operator=(Result&&) noexcept = default;
Result::~Result() = default;

const Result::Data& Result::data() const {
  require(data_ != nullptr, "the result is empty: nothing has been detected into it");
  return *data_;
}

void Result::render(const ImageView& image, const MapView& map) const {
  render_map(data().fit, data().ground, PixelReader(image), map);
}

const Stages& Result::stages() const { return data().stages; }

Labels Result::superpixels() const { return labels_of(data().superpixels); }

}  // namespace ifisl
