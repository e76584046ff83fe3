#include "model/container.hpp"

#include <charconv>
#include <cstdint>
#include <cstring>

#include "base/errors.hpp"

namespace ifisl {
namespace {

using std::string_view;

[[noreturn]] void malformed() {
  fail(ErrorCode::bad_model, "the model file is damaged, cut short or not ONNX");
}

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

// Calls visit(number, contents) for each field. These messages have only length-delimited ones, and integers,
// whose contents are empty.
template <typename Visit>
void visit_fields(string_view message, Visit visit) {
  while (!message.empty()) {
    const std::uint64_t tag = take_varint(message), value = take_varint(message);
    const std::uint64_t length = tag % 8 ? value : 0;
    if ((tag % 8 != 0 && tag % 8 != 2) || length > message.size()) malformed();
    visit(tag / 8, message.substr(0, length));
    message.remove_prefix(length);
  }
}

void read_fact(string_view entry, Facts& facts) {
  constexpr int kKey = 1, kValue = 2;
  string_view key, value;
  visit_fields(entry, [&](std::uint64_t field, string_view text) {
    if (field == kKey) key = text;
    if (field == kValue) value = text;
  });
  if (key.substr(0, kFactPrefix.size()) == kFactPrefix)
    facts[std::string(key.substr(kFactPrefix.size()))] = value;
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

}  // namespace

Container open_container(string_view file) {
  constexpr int kGraph = 7, kMetadata = 14;
  Container container{{}, {file}, {}};
  visit_fields(file, [&](std::uint64_t field, string_view bytes) {
    if (field == kFurtherModelField) return container.models.push_back(bytes);
    container.models[0] = file.substr(0, bytes.data() + bytes.size() - file.data());
    if (field == kGraph) container.graph = bytes;
    if (field == kMetadata) read_fact(bytes, container.facts);
  });
  if (container.graph.empty()) malformed();
  return container;
}

std::string checksum_of(const Container& container) {
  std::uint64_t hash = mix(0, container.graph);
  for (std::size_t i = 1; i < container.models.size(); ++i) hash = mix(hash, container.models[i]);
  for (const auto& [name, value] : container.facts) {
    if (name != "checksum") hash = mix(mix(hash, name), value);
  }
  char digits[16];
  return {digits, std::to_chars(digits, digits + 16, hash, 16).ptr};
}

}  // namespace ifisl
