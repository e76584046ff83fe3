#include <algorithm>
#include <cerrno>
#include <climits>
#include <fstream>
#include <thread>

#include "errors.hpp"
#include "network.hpp"
#include "pool.hpp"

namespace ifisl::onnx {
namespace {

constexpr int kMaxThreads = 256;
constexpr std::uintmax_t kMaxModelBytes = INT_MAX;  // protobuf's limit

int threads_of(const Options& options) {
  require(options.threads >= 0 && options.threads <= kMaxThreads, "threads must be from 1 to ", kMaxThreads,
          ", or 0 for the default, not ", options.threads);
  require(options.environment || !options.environment_threads,
          "environment_threads needs the host's environment, which is null");
  return options.threads ? options.threads : default_threads();
}

Parameters parameters_of(Preset preset, const Options& options) {
  Parameters parameters = Parameters::of(preset, options.method);
  for (const auto& [name, value] : options.parameters) parameters.set(name, value);
  return parameters;
}

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // fails on a folder or a pipe
  if (error) fail(ErrorCode::bad_model, error.message());
  if (size > kMaxModelBytes) fail(ErrorCode::bad_model, "at ", size, " bytes, this is not a model file");
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(ErrorCode::bad_model, std::generic_category().message(errno));
  bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(size)).gcount());
  return bytes;
}

Detector open_file(const std::filesystem::path& path, const Options& options) {
  try {
    const std::string bytes = read_file(path);
    return Detector::from_memory(bytes.data(), bytes.size(), options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) throw;
    fail(error.code(), path.string(), ": ", error.what(),
         error.code() == ErrorCode::bad_model ? ". Pass a file written by `ifisl-fast export`." : "");
  }
}

// All the memory that one call needs.
struct Worker {
  Worker(const ModelInfo& model, const Parameters& parameters) : job(model, parameters) {}

  void analyze(const Network& network, const ImageView& image, Result& into, Stream* stream) {
    job.finish(network.run(job.prepare(image), outputs), into, stream);
  }

  Job job;
  Outputs outputs;
  Result result;
};

using Loan = Pool<Worker>::Loan;

}  // namespace

struct Detector::State {
  State(const void* bytes, std::size_t size, const Options& options)
      : threads(threads_of(options)),
        model(read_model_info(bytes, size)),
        parameters(parameters_of(model.preset, options)),
        network({static_cast<const char*>(bytes), size}, model, threads, options),
        workers(std::max(std::thread::hardware_concurrency(), 1u), model, parameters) {}

  const int threads;
  const ModelInfo model;
  const Parameters parameters;
  const Network network;
  Pool<Worker> workers;  // after the network, whose memory their outputs hold
};

Detector::Detector(const std::filesystem::path& model, const Options& options)
    : Detector(open_file(model, options)) {}

Detector Detector::from_memory(const void* model, std::size_t size, const Options& options) {
  return Detector(std::make_unique<State>(model, size, options));
}

Detector::Detector(std::unique_ptr<State> state) : state_(std::move(state)) {}
Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

Detector::State& Detector::state() const {
  require(state_ != nullptr, "the detector has been moved from");
  return *state_;
}

void Detector::detect(const ImageView& image, const MapView& map, Stream* stream) const {
  Loan worker(state().workers);
  worker->analyze(state_->network, image, worker->result, stream);
  worker->result.render(image, map);
}

Location Detector::locate(const ImageView& image, Stream* stream) const {
  Loan worker(state().workers);
  worker->analyze(state_->network, image, worker->result, stream);
  return worker->result.locate(image.width, image.height);
}

void Detector::analyze(const ImageView& image, Result& result, Stream* stream) const {
  Loan worker(state().workers);
  worker->analyze(state_->network, image, result, stream);
}

const ModelInfo& Detector::model() const { return state().model; }
const Parameters& Detector::parameters() const { return state().parameters; }
int Detector::threads() const { return state().threads; }

}  // namespace ifisl::onnx
