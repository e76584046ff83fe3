// Field numbers are those of onnx.proto.
#include "toy_model.hpp"

#include <cstdint>
#include <vector>

#include "model/model_file.hpp"

namespace ifisl::test {
namespace {

using std::string;

constexpr int kFloat = 1, kUint8 = 2;

string varint(std::uint64_t value) {
  const char low = static_cast<char>(value % 128);
  return value < 128 ? string(1, low) : static_cast<char>(low | 128) + varint(value / 128);
}

string field(int number, int value) { return varint(8 * number) + varint(value); }
string field(int number, const string& bytes) {
  return varint(8 * number + 2) + varint(bytes.size()) + bytes;
}

string integer(const string& name, int value) {
  return field(5, field(1, name) + field(3, value) + field(20, 2));
}
string list_of(const string& name, int value) {
  return field(5, field(1, name) + field(8, value) + field(20, 7));
}

string node(const string& output, const string& op, const std::vector<string>& inputs,
            const string& attributes = "") {
  string bytes;
  for (const string& input : inputs) bytes += field(1, input);
  return field(1, bytes + field(2, output) + field(4, op) + attributes);
}

string constant(const string& name, int value) {
  return node(name + "_int", "Constant", {}, integer("value_int", value)) +
         node(name, "Cast", {name + "_int"}, integer("to", kFloat));
}

string tensor(const string& name, int type) { return field(1, name) + field(2, field(1, field(1, type))); }

string fact(const string& name, const string& value) {
  return field(14, field(1, "ifisl." + name) + field(2, value));
}

}  // namespace

ToyModel::ToyModel(bool paper)
    : facts{{"format", std::to_string(kModelFormat)},
            {"preset", paper ? "paper" : "fast"},
            {"backbone", paper ? "vgg16" : "resnet18"},
            {"precision", "float"},
            {"outputs", paper ? "deep,shallow" : "deep,objectness"},
            {"input_side", "96"},
            {"input_fit", paper ? "area" : "square"}} {}

string ToyModel::bytes() const {
  const string graph = node("deep", deep_operator, {"image"}) +
                       node("shallow", "Cast", {"image"}, integer("to", kFloat)) +
                       node("mean", "ReduceMean", {"shallow"}, list_of("axes", 3)) + constant("grey", 128) +
                       node("objectness", "Sub", {"mean", "grey"}) + field(2, "toy") +
                       field(11, tensor("image", kUint8)) + field(12, tensor("deep", kUint8)) +
                       field(12, tensor("shallow", kFloat)) + field(12, tensor("objectness", kFloat));
  string model = field(1, 9) + field(7, graph) + field(8, field(2, 17));
  for (const auto& [name, value] : facts) model += fact(name, value);
  return facts.empty() ? model : model + fact("checksum", model_checksum(model));
}

}  // namespace ifisl::test
