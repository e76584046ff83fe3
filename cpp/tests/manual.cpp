// The way that release 0.1.0's manual runs the network, word for word.
#include <ifisl/ifisl.hpp>

#include "support.hpp"

TEST_CASE("a host that follows the first manual runs") {
  const ifisl::test::Picture picture(120, 90);
  const ifisl::ImageView image = picture.view();
  const std::string bytes = ifisl::test::ToyModel().bytes();
  ifisl::test::Pipeline pipeline;
  const auto your_output = [&](const ifisl::ImageView& input, const std::string& name) {
    return pipeline.run_network(input)[name];
  };

  const ifisl::ModelInfo model = ifisl::read_model_info(bytes.data(), bytes.size());
  ifisl::Job job(model, ifisl::Parameters::of(model.preset));
  ifisl::Result result;

  const ifisl::ImageView input = job.prepare(image);
  ifisl::Features features;
  for (const std::string& name : model.outputs) features[name] = your_output(input, name);
  job.finish(features, result);

  CHECK(ifisl::test::render(result, image) == pipeline.detect(image));
}
