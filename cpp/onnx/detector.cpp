#include <cerrno>
#include <fstream>

#include "base/errors.hpp"
#include "lender.hpp"
#include "model/model_file.hpp"
#include "sessions.hpp"

namespace ifisl::onnx {
namespace {

int threads_of(const Options& options) {
  require(options.threads >= 0 && options.threads <= kMaxThreads, "threads must be from 1 to ", kMaxThreads,
          ", or 0 for the default, not ", options.threads);
  require(options.environment || !options.environment_threads,
          "environment_threads needs the host's environment, which is null");
  return options.threads ? options.threads : default_threads();
}

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) fail(ErrorCode::bad_model, "Is a directory");
  const std::uintmax_t size = std::filesystem::file_size(path, error);  // fails on a pipe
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
    fail(error.code(), path.u8string(), ": ", error.what(),
         error.code() == ErrorCode::bad_model ? ". Pass a file written by `ifisl-fast export`." : "");
  }
}

// All the memory that one call needs.
class Worker {
 public:
  Worker(const Sessions& sessions, const ModelInfo& model, const Parameters& parameters)
      : sessions_(sessions), job_(model, parameters), outputs_(model.graphs.size()) {}

  Scene describe(const ImageView& image) {
    serve(job_.describe(image));
    return job_.take_scene();
  }

  Result solve(const Scene& scene, const Hints& hints, Stream* stream) {
    serve(job_.solve(scene, hints, stream));
    return job_.take_result();
  }

  Result analyze(const ImageView& image, Stream* stream) { return solve(describe(image), {}, stream); }

  Result solve_map(const Scene& scene, const Hints& hints, Stream* stream) {
    return job_.solve_map(scene, hints, stream);
  }

 private:
  void serve(const Request* request) {
    while (request) request = job_.resume(sessions_.run(*request, outputs_[request->graph]));
  }

  const Sessions& sessions_;
  Job job_;
  std::vector<Outputs> outputs_;
};

using Loan = Lender<Worker>::Loan;

}  // namespace

struct Detector::State {
  State(const void* bytes, std::size_t size, const Options& options)
      : threads(threads_of(options)),
        model(read_model_info(bytes, size)),
        parameters(model.parameters(options.method, options.parameters)),
        sessions(static_cast<const char*>(bytes), model, threads, options),
        workers(usable_cpus(), sessions, model, parameters) {}

  const int threads;
  const ModelInfo model;
  const Parameters parameters;
  const Sessions sessions;
  Lender<Worker> workers;  // after the sessions, whose memory their outputs hold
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
  Loan(state().workers)->analyze(image, stream).render(image, map);
}

void Detector::cut_out(const ImageView& image, const CutoutView& cutout, const Background& background,
                       Stream* stream) const {
  Loan(state().workers)->analyze(image, stream).cut_out(image, cutout, background);
}

Location Detector::locate(const ImageView& image, Stream* stream) const {
  return solve_map(describe(image), {}, stream).locate(image.width, image.height);
}

void Detector::analyze(const ImageView& image, Result& result, Stream* stream) const {
  result = {};
  result = Loan(state().workers)->analyze(image, stream);
}

Result Detector::analyze(const ImageView& image, const Hints& hints, Stream* stream) const {
  return solve(describe(image), hints, stream);
}

Result Detector::refine(const Result& result, const Hints& hints) const {
  return solve(result.scene(), hints);
}

Scene Detector::describe(const ImageView& image) const { return Loan(state().workers)->describe(image); }

Result Detector::solve_map(const Scene& scene, const Hints& hints, Stream* stream) const {
  return Loan(state().workers)->solve_map(scene, hints, stream);
}

Result Detector::solve(const Scene& scene, Stream* stream) const { return solve(scene, {}, stream); }

Result Detector::solve(const Scene& scene, const Hints& hints, Stream* stream) const {
  return Loan(state().workers)->solve(scene, hints, stream);
}

const ModelInfo& Detector::model() const { return state().model; }
const Parameters& Detector::parameters() const { return state().parameters; }
int Detector::threads() const { return state().threads; }

}  // namespace ifisl::onnx
