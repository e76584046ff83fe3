// The library's access to the private members of its public classes.
#pragma once

#include "base/errors.hpp"
#include "ifisl/ifisl.hpp"

namespace ifisl {

struct Internals {
  static const std::shared_ptr<const Scene::Data>& data(const Scene& scene) {
    require(scene.data_ != nullptr, "the scene is empty: nothing has been described into it");
    return scene.data_;
  }
  static const std::shared_ptr<const Result::Data>& data(const Result& result) {
    require(result.data_ != nullptr, "the result is empty: nothing has been detected into it");
    return result.data_;
  }
  static const std::shared_ptr<const Location::Data>& data(const Location& location) {
    require(location.data_ != nullptr, "the location is empty: get one from Result::locate");
    return location.data_;
  }
  template <typename Handle>
  static Handle handle(std::shared_ptr<const typename Handle::Data> data) {
    Handle made;
    made.data_ = std::move(data);
    return made;
  }

  static float past_share(const Stream& stream) { return stream.past_share_; }
  static std::unique_ptr<Stream::History>& history(Stream& stream) { return stream.history_; }
};

}  // namespace ifisl
