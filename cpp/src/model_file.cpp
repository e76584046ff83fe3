// A model file is an ONNX protobuf. Only its top level is read here, so that every host can check a file, and
// learn its geometry, before any runtime sees it.
#include "model_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "errors.hpp"

namespace ifisl {
namespace {

using std::string_view;

constexpr string_view kPrefix = "ifisl.";

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::bad_model, parts...);
}

[[noreturn]] void malformed() { refuse("the model file is damaged, cut short or not ONNX"); }

std::uint64_t take_varint(string_view& bytes) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 127u} << shift;
    if (byte < 128) return value;
  }
  malformed();
}

// Calls visit(number, contents) for each length-delimited field. These messages have only those, and
// integers.
template <typename Visit>
void visit_fields(string_view message, Visit visit) {
  while (!message.empty()) {
    const std::uint64_t tag = take_varint(message), value = take_varint(message);
    if (tag % 8 == 0) continue;
    if (tag % 8 != 2 || value > message.size()) malformed();
    visit(tag / 8, message.substr(0, value));
    message.remove_prefix(value);
  }
}

struct Contents {
  string_view graph;
  std::map<string_view, string_view> facts;  // without the prefix

  string_view operator[](string_view name) const {
    const auto found = facts.find(name);
    if (found == facts.end()) refuse("the model file is damaged: it has no ", kPrefix, name, " entry");
    return found->second;
  }
};

Contents parse(string_view model) {
  constexpr int kGraph = 7, kMetadata = 14, kKey = 1, kValue = 2;
  Contents contents;
  visit_fields(model, [&](std::uint64_t field, string_view bytes) {
    if (field == kGraph) contents.graph = bytes;
    if (field != kMetadata) return;
    string_view key, value;
    visit_fields(bytes, [&](std::uint64_t part, string_view text) {
      if (part == kKey) key = text;
      if (part == kValue) value = text;
    });
    if (key.substr(0, kPrefix.size()) == kPrefix) contents.facts[key.substr(kPrefix.size())] = value;
  });
  if (contents.graph.empty()) malformed();
  return contents;
}

// Against accidents, not attackers. Each step is a bijection, so a change to any one word always shows.
std::uint64_t mix(std::uint64_t hash, string_view bytes) {
  const auto step = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 32;
  };
  step(bytes.size());
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word;
    std::memcpy(&word, bytes.data(), 8);
    step(word);
  }
  for (char byte : bytes) step(static_cast<unsigned char>(byte));
  return hash;
}

std::string checksum(const Contents& contents) {
  std::uint64_t hash = mix(0, contents.graph);
  for (const auto& [name, value] : contents.facts) {
    if (name != "checksum") hash = mix(mix(hash, name), value);
  }
  char digits[16];
  return {digits, std::to_chars(digits, digits + 16, hash, 16).ptr};
}

// Messages quote no text from the file, which may be anything.
[[noreturn]] void invalid(string_view name) {
  refuse("the model file's ", kPrefix, name, " entry is not valid");
}

int number(const Contents& contents, string_view name, int least, int most) {
  const string_view text = contents[name];
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
    invalid(name);
  return value;
}

std::string one_of(const Contents& contents, string_view name, std::initializer_list<string_view> choices) {
  if (std::find(choices.begin(), choices.end(), contents[name]) == choices.end()) invalid(name);
  return std::string(contents[name]);
}

}  // namespace

std::string model_checksum(string_view model) { return checksum(parse(model)); }

ModelInfo read_model_info(const void* model, std::size_t size) {
  require(model != nullptr, "the model's data pointer is null");
  const Contents contents = parse({static_cast<const char*>(model), size});
  if (contents.facts.empty()) refuse("the model file is ONNX, but was not written by `ifisl-fast export`");
  if (const int format = number(contents, "format", 1, INT32_MAX); format > kModelFormat) {
    fail(ErrorCode::newer_model, "the model file has format ", format, ", newer than this library's ",
         kModelFormat, "; upgrade the library");
  }
  if (contents["checksum"] != checksum(contents))
    refuse("the model file is damaged: its checksum does not match");

  ModelInfo info;
  info.preset = parse_preset(one_of(contents, "preset", {"fast", "quality", "paper"}));
  info.backbone = one_of(contents, "backbone", {"resnet18", "dinov2-small", "vgg19", "vgg16"});
  info.precision = one_of(contents, "precision", {"int8", "float"});
  info.input_side = number(contents, "input_side", kLeastInputSide, kMostInputSide);
  info.keeps_aspect = one_of(contents, "input_fit", {"square", "area"}) == "area";
  const std::string second = info.preset == Preset::paper ? "shallow" : "objectness";
  one_of(contents, "outputs", {"deep," + second, second + ",deep"});
  info.outputs = {"deep", second};
  return info;
}

}  // namespace ifisl
