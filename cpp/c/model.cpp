// The C API's parameters, and a model's facts.
#include "boundary.hpp"

using namespace ifisl;
using namespace ifisl::c;

namespace {

const ModelInfo& info_of(const ifisl_model* model) {
  return *reinterpret_cast<const ModelInfo*>(given(model, "model"));
}

template <typename T>
const T& item(const std::vector<T>& items, size_t index, const char* name) {
  require(index < items.size(), "there is no ", name, " ", index, "; they count from 0, and there are ",
          items.size());
  return items[index];
}

}  // namespace

size_t ifisl_parameter_count() {
  size_t count = 0;
  guarded([&] { count = parameter_list().size(); });
  return count;
}

ifisl_status ifisl_parameter_at(size_t index, ifisl_parameter_info* info) {
  return guarded([&] {
    const ParameterInfo found = item(parameter_list(), index, "parameter");
    *given(info, "info") = {found.name.data(), found.help.data(), found.least, found.most,
                            found.kind != ParameterInfo::Kind::real};
  });
}

ifisl_status ifisl_model_facts(const ifisl_model* model, ifisl_model_info* info) {
  return guarded([&] {
    const ModelInfo& facts = info_of(model);
    *given(info, "info") = {facts.preset.name.c_str(), facts.backbone.c_str(), facts.precision.c_str(),
                            facts.graphs.size()};
  });
}

ifisl_status ifisl_model_graph(const ifisl_model* model, size_t graph, ifisl_graph_info* info) {
  return guarded([&] {
    const GraphInfo& found = item(info_of(model).graphs, graph, "graph");
    *given(info, "info") = {found.role.c_str(), found.used, found.offset, found.size};
  });
}

const char* ifisl_model_output(const ifisl_model* model, size_t graph, size_t index) {
  if (!model || graph >= info_of(model).graphs.size()) return nullptr;
  const std::vector<std::string>& outputs = info_of(model).graphs[graph].outputs;
  return index < outputs.size() ? outputs[index].c_str() : nullptr;
}
