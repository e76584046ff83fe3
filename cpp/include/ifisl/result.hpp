// What a detection gives: a map, a cut-out and geometry.
#pragma once

#include <memory>
#include <vector>

#include "ifisl/export.h"
#include "ifisl/image.hpp"
#include "ifisl/stages.hpp"

namespace ifisl {

class Scene;
struct Internals;  // the library's own way into its classes

// How tight a crop is. With no head, `head` is as `object`; with no object, that is as `none`.
enum class Zoom {
  none,    // the largest crop
  head,    // the main head and its shoulders
  object,  // all the objects, with a little room
};

// Whether a crop's box may reach outside the picture, so that nothing is cut to fit the aspect.
enum class Pad {
  never,
  always,
  automatic,  // only where the crop would cut through a title, or into a graphic such as a logo or a slide
};

// Where the objects are, in pixels.
class IFISL_API Location {
 public:
  // The mask's expected IoU, lowered if a matte is likely to have wisps or holes. Under 0.5, do not trust the
  // mask.
  float confidence = 0;
  Point focus;  // for a crop to centre on: the main face, or the main object's centre, or the image's
  std::vector<Box> boxes;  // one for each object, the most salient first
  std::vector<Box> heads;  // of people and animals, the largest first; none if the model has no map of heads
  std::vector<float> head_scores;  // how sure each of those is, from 0 to 1
  std::vector<Box> lettering;      // blocks of prominent text, the largest first, if the model finds text
  std::optional<Box> bounds;       // around all that a cut-out keeps, roughly; `bounds_of` is exact

  // A crop with width / height = aspect. It keeps the `protect` regions first, then whole heads (or the face,
  // where a head does not fit), then titles whole or not at all, then as much of the objects as fits. It is
  // central where nothing can be trusted. From a Stream, it is steady from frame to frame.
  Box crop_box(double aspect, const std::vector<Box>& protect = {}, Zoom zoom = Zoom::none,
               Pad pad = Pad::never) const;
  Box crop_box(double aspect, const std::vector<Box>& protect, Zoom zoom, bool pad) const {
    return crop_box(aspect, protect, zoom, pad ? Pad::always : Pad::never);
  }

  struct Data;

 private:
  friend struct Internals;
  std::shared_ptr<const Data> data_;
};

// Each part runs 0..1, and alpha is straight.
struct Colour {
  float red = 0;
  float green = 0;
  float blue = 0;
  float alpha = 1;
};

// What takes the removed pixels' place. By default, nothing.
struct Background {
  Background() = default;
  Background(const Colour& plain) : colour(plain) {}
  Background(const ImageView& picture) : image(picture) {}
  static Background blurred(float share = 0.015f) {
    Background background;
    background.blur = share;
    return background;
  }

  Colour colour{0, 0, 0, 0};
  // Over the colour: centred, and scaled to cover the cut-out. If it has to be scaled, it is read at 8 bits.
  std::optional<ImageView> image;
  // Or the picture's own background, opaque, and blurred without the objects. This is the Gaussian's sigma
  // over the side of a square of the picture's area, from 0.005 to 1.
  float blur = 0;
};

// The exact box around what a map keeps: each part that is anywhere over half opaque, out to where it fades
// under an eighth.
IFISL_API std::optional<Box> bounds_of(const MapView& map);

// Writes `image` over the background, with `map` as its alpha; no pixel becomes more opaque than it was.
// Under a soft alpha the old background's colour is taken out, and a pixel that is wholly kept does not
// change. What is removed cannot be brought back: a wholly transparent pixel is black, and a faint one has
// the nearby object's colour in place of its own.
//
// The cut-out may have any sample type and layout that can hold it: it needs alpha unless the background is
// opaque, and colour unless the image and the background are grey.
IFISL_API void cut_out(const ImageView& image, const MapView& map, const CutoutView& cutout,
                       const Background& background = {});

// A detection, at a small fixed size. It borrows no pixels, never changes, and is cheap to copy.
class IFISL_API Result {
 public:
  // Writes the full-size map, snapped to the edges of `image`: the detected picture, at any scale.
  void render(const ImageView& image, const MapView& map) const;
  // `render`, then `ifisl::cut_out`. Call those two to keep the map, or to reuse its memory.
  void cut_out(const ImageView& image, const CutoutView& cutout, const Background& background = {}) const;
  // The geometry for that picture at the given size. It costs the same at any size.
  Location locate(int width, int height) const;
  // What it was solved from, to solve again with other hints.
  Scene scene() const;
  // Worked out on the first call, so that a detection does not pay for them.
  const Stages& stages() const;
  SuperpixelGrid superpixels() const;

  struct Data;

 private:
  friend struct Internals;
  std::shared_ptr<const Data> data_;
};

}  // namespace ifisl
