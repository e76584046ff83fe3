// Field numbers are those of onnx.proto.
#include "toy_model.hpp"

#include <cstdint>

#include "model/container.hpp"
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

ToyModel::ToyModel(Kind kind)
    : facts{{"format", std::to_string(kModelFormat)},
            {"preset", "toy"},
            {"backbone", "brightness"},
            {"precision", "float"},
            {"graphs", "scene"},
            {"scene.inputs", "image:0x0x3"},
            {"scene.outputs", kind == Kind::learned ? "deep,objectness" : "deep,shallow"},
            {"input_side", "96"},
            {"input_fit", kind == Kind::learned ? "square" : "area"}} {
  if (kind == Kind::learned) {
    facts["tuning"] =
        "working_side=112,superpixels=160,background_weight=0.1,contrast_weight=0.05,sample_margin=0.2,"
        "trusted_above=0.8,kernel_width=0.3,classifier_weight=0.5,rounds=1,smoothing_reach=1,"
        "detail_weight=0.5,refinement=1,refinement_radius=1,sharpness=3";
  }
}

string ToyModel::bytes() const {
  const string graph = node("deep", deep_operator, {"image"}) +
                       node("shallow", "Cast", {"image"}, integer("to", kFloat)) +
                       node("mean", "ReduceMean", {"shallow"}, list_of("axes", 3)) + constant("grey", 128) +
                       node("objectness", "Sub", {"mean", "grey"}) + field(2, "toy") +
                       field(11, tensor("image", kUint8)) + field(12, tensor("deep", kUint8)) +
                       field(12, tensor("shallow", kFloat)) + field(12, tensor("objectness", kFloat));
  string model = field(1, 9) + field(7, graph) + field(8, field(2, 17));
  for (const auto& [name, value] : facts) model += fact(name, value);
  string rest;
  for (const string& further : further_models) rest += field(kFurtherModelField, further);
  return facts.empty() ? model : model + fact("checksum", checksum_of(open_container(model + rest))) + rest;
}

}  // namespace ifisl::test
