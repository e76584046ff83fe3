// Reads a photo and writes its map. stb takes the pixels as they are stored: it ignores EXIF orientation.
#include <stb_image.h>
#include <stb_image_write.h>

#include <cstdio>
#include <ifisl/onnx.hpp>

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5)
    throw std::runtime_error("usage: photo MODEL PHOTO MAP.png [ifisl|point-to-set]");
  if (std::error_code absent; std::filesystem::equivalent(argv[2], argv[3], absent))
    throw std::runtime_error("the map would overwrite the photo");
  ifisl::onnx::Options options;
  if (argc == 5) options.method = ifisl::parse_method(argv[4]);
  const ifisl::onnx::Detector detector(argv[1], options);

  int width, height;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(stbi_load(argv[2], &width, &height, nullptr, 4),
                                                         stbi_image_free);
  if (!pixels) throw std::runtime_error(std::string(argv[2]) + ": " + stbi_failure_reason());

  std::vector<std::uint8_t> map(std::size_t{1} * width * height);
  detector.detect({pixels.get(), width, height, 4 * width, ifisl::Layout::rgba},
                  {map.data(), width, height, width});

  if (!stbi_write_png(argv[3], width, height, 1, map.data(), width))
    throw std::runtime_error(std::string(argv[3]) + ": cannot write");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
