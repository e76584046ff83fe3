// A frame loop: raw BGR frames on stdin, steadied grey maps on stdout, and each frame's focus on stderr.
//
//   ffmpeg -i in.mp4 -s 1280x720 -f rawvideo -pix_fmt bgr24 - | frames fast.onnx 1280 720 |
//     ffmpeg -s 1280x720 -f rawvideo -pix_fmt gray -i - maps.mp4
#include <cstdio>
#include <cstdlib>
#include <ifisl/onnx.hpp>

int main(int argc, char** argv) try {
  const int width = argc == 4 ? std::atoi(argv[2]) : 0, height = argc == 4 ? std::atoi(argv[3]) : 0;
  if (width < 1 || height < 1) throw std::runtime_error("usage: frames MODEL WIDTH HEIGHT");
  const ifisl::onnx::Detector detector(argv[1]);

  // All of these are made once, so the loop allocates nothing of a frame's size.
  std::vector<std::uint8_t> map(std::size_t{1} * width * height), pixels(3 * map.size());
  const ifisl::ImageView frame{pixels.data(), width, height, std::ptrdiff_t{3} * width, ifisl::Layout::bgr};
  ifisl::Stream stream(0.6f);
  ifisl::Result result;

  while (const std::size_t count = std::fread(pixels.data(), 1, pixels.size(), stdin)) {
    if (count < pixels.size())
      throw std::runtime_error("the last frame is cut short; check WIDTH and HEIGHT");
    detector.analyze(frame, result, &stream);
    result.render(frame, {map.data(), width, height, width});
    if (std::fwrite(map.data(), map.size(), 1, stdout) != 1 || std::fflush(stdout) != 0)
      throw std::runtime_error("cannot write the map");

    const ifisl::Location location = result.locate(width, height);
    std::fprintf(stderr, "focus %.0f %.0f, confidence %.2f\n", location.focus.x, location.focus.y,
                 location.confidence);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
