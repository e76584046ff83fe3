// One list of fields serves writing and reading. Each is a structured binding, which stops compiling when its
// struct gains a member.
#include "pickling.hpp"

#include <cstring>
#include <set>

#include "base/internals.hpp"
#include "framing/location.hpp"
#include "result.hpp"

namespace ifisl::python {
namespace {

class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : reading_(true), unread_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  void check_release() {
    std::string release = IFISL_VERSION;
    transfer_sequence(release);
    require(release == IFISL_VERSION, "this was pickled by another release of ifisl_fast; detect it again");
  }

  std::string written;

 private:
  void raw(void* data, std::size_t size) {
    if (size == 0) return;
    if (!reading_) return (void)written.append(static_cast<const char*>(data), size);
    require(size <= unread_.size(), "the pickle is cut short");
    std::memcpy(data, unread_.data(), size);
    unread_.remove_prefix(size);
  }

  template <typename Sequence>
  void transfer_sequence(Sequence& items) {
    std::size_t count = items.size();
    transfer(count);
    if (reading_) {
      require(count <= unread_.size(), "the pickle is cut short");
      items.resize(count);
    }
    if constexpr (std::is_trivially_copyable_v<typename Sequence::value_type>) {
      raw(items.data(), count * sizeof items[0]);
    } else {
      for (auto& item : items) transfer(item);
    }
  }

  template <typename T>
  std::enable_if_t<std::is_trivially_copyable_v<T>> transfer(T& value) {
    raw(&value, sizeof value);
  }
  template <typename T, typename Allocator>
  void transfer(std::vector<T, Allocator>& items) {
    transfer_sequence(items);
  }
  template <typename T, std::size_t kCount>
  std::enable_if_t<!std::is_trivially_copyable_v<T>> transfer(std::array<T, kCount>& items) {
    for (T& item : items) transfer(item);
  }
  template <typename T>
  void transfer(Lists<T>& lists) {
    (*this)(lists.starts, lists.items);
  }
  template <typename T>
  void transfer(Grid<T>& grid) {
    (*this)(grid.width, grid.height, grid.values);
  }

  void transfer(Named<double>& laps) {
    static std::set<std::string> names;  // which the views need to outlive them; the GIL guards it
    std::size_t count = laps.size();
    transfer(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (reading_) laps.emplace_back();
      std::string name(laps[i].first);
      transfer_sequence(name);
      if (reading_) laps[i].first = *names.insert(name).first;
      transfer(laps[i].second);
    }
  }

  void transfer(WorkingImage& image) {
    auto& [rgb, lab, opacity] = image;
    (*this)(rgb, lab, opacity);
  }
  void transfer(Objectness& objectness) {
    auto& [map, scale, given] = objectness;
    (*this)(map, scale, given);
  }
  void transfer(KeptPicture& picture) {
    auto& [shape, bytes, first] = picture;
    (*this)(shape, bytes, first);
  }
  void transfer(KeptOutput& output) {
    auto& [shape, bytes] = output;
    (*this)(shape, bytes);
  }
  void transfer(CheckedHints& hints) {
    auto& [size, clicks, box] = hints;
    (*this)(size, clicks, box);
  }
  void transfer(Distances::Layer& layer) {
    auto& [euclidean, scale, share] = layer;
    (*this)(euclidean, scale, share);
  }
  void transfer(SuperpixelGraph& graph) {
    auto& [width, height, all, runs, neighbours] = graph.superpixels;
    auto& [layers, mixed] = graph.distances;
    (*this)(width, height, all, runs, neighbours, layers, mixed);
  }

  void transfer(Scene::Data& scene) {
    auto& [parameters, full_size, content, photo, image, underlay, objectness, heads, faces, gaze, lettering,
           is_graphic, expected_iou, seconds, deep, shallow, made_graph, made_regions] = scene;
    (*this)(parameters, full_size, content, photo, image, underlay, objectness, heads, faces, gaze, lettering,
            is_graphic, expected_iou, seconds, deep, shallow);
    if (!uses_superpixels(objectness, parameters)) return;  // the graph can be made again, like the regions
    SuperpixelGraph graph = reading_ ? SuperpixelGraph() : scene.graph();
    transfer(graph);
    made_graph.get([&] { return std::move(graph); });
  }
  void transfer(Result::Data& result) {
    auto& [solution, steady, stages] = result;  // the stages can be made again
    auto& [scene, parameters, hints, guided, boxed, solved, map, confidence, matte, stray, seconds] =
        solution;
    (*this)(scene, parameters, hints, guided, boxed, solved, map, confidence, matte, stray, seconds, steady);
  }
  void transfer(Location::Data& location) {
    auto& [width, height, interest, steady] = location;
    auto& [content, mass, gaze, objects, doubt, heads, titles, ink, top] = interest;
    (*this)(width, height, steady, content, mass, gaze, objects, doubt, heads, titles, ink, top);
  }
  template <typename T>
  void transfer(std::shared_ptr<const T>& shared) {
    if (reading_) shared = std::make_shared<T>();
    transfer(const_cast<T&>(*shared));
  }

  template <typename Handle>
  void transfer_handle(Handle& handle) {
    std::shared_ptr<const typename Handle::Data> data = reading_ ? nullptr : Internals::data(handle);
    transfer(data);
    if (reading_) handle = Internals::handle<Handle>(data);
  }
  void transfer(Scene& scene) { transfer_handle(scene); }
  void transfer(Result& result) { transfer_handle(result); }
  void transfer(Location& location) {
    transfer_handle(location);
    (*this)(location.confidence, location.focus, location.boxes, location.heads, location.head_scores,
            location.lettering, location.bounds);
  }

  bool reading_ = false;
  std::string_view unread_;
};

}  // namespace

template <typename T>
std::string to_bytes(T value) {
  Archive archive;
  archive.check_release();
  archive(value);
  return std::move(archive.written);
}

template <typename T>
T from_bytes(std::string_view bytes) {
  Archive archive(bytes);
  archive.check_release();
  T value;
  archive(value);
  return value;
}

template std::string to_bytes(Scene);
template std::string to_bytes(Result);
template std::string to_bytes(Location);
template Scene from_bytes(std::string_view);
template Result from_bytes(std::string_view);
template Location from_bytes(std::string_view);

}  // namespace ifisl::python
