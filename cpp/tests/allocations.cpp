// What the core asks of operator new, and what it does when that fails.
#include <ifisl/ifisl.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "support.hpp"

namespace {

std::size_t largest = 0;
long live_blocks = 0;
long until_failure = -1;  // allocations; negative is never

void* allocate(std::size_t size, std::size_t alignment) {
  largest = std::max(largest, size);
  void* block;
  if (until_failure-- == 0 || posix_memalign(&block, alignment, size) != 0) throw std::bad_alloc();
  ++live_blocks;
  return block;
}

void release(void* block) {
  live_blocks -= block != nullptr;
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t to) {
  return allocate(size, static_cast<std::size_t>(to));
}
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++live_blocks;
  return std::malloc(size);
}
// Inlined, these would look to the compiler like a mismatch of new and free.
[[gnu::noinline]] void operator delete(void* block) noexcept { release(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { release(block); }
[[gnu::noinline]] void operator delete(void* block, std::align_val_t) noexcept { release(block); }

namespace ifisl::test {

TEST_CASE("frames need no allocation of their size, and memory does not grow as jobs share a result") {
  constexpr int kWidth = 1920, kHeight = 1080;
  const Picture wide(kWidth + 160, kHeight);
  Bytes map(kWidth * kHeight);
  for_each_setup([&](Kind kind, Method method) {
    Pipeline pipeline(kind, method), other(Kind::learned, method, {{"working_side", 208}});
    Stream stream(0.5f);
    Result shared;
    const auto blocks_after_frame = [&](int i) {
      const ImageView frame{&wide.rgb[3 * 16 * i], kWidth, kHeight, 3 * wide.width, Layout::bgr};
      other.job.finish(other.run_network(other.job.prepare(frame)), shared);
      pipeline.job.finish(pipeline.run_network(pipeline.job.prepare(frame)), shared, &stream);
      shared.render(frame, {map.data(), kWidth, kHeight, kWidth});
      shared.locate(kWidth, kHeight).crop_box(1);
      return live_blocks;
    };
    largest = 0;
    const long first = blocks_after_frame(0);
    for (int i = 1; i < 4; ++i) CHECK(blocks_after_frame(i) == first);
    CHECK(largest < map.size() / 2);
  });
}

TEST_CASE("a job survives running out of memory at any point") {
  const Picture picture(60, 40);
  for_each_setup([&](Kind kind, Method method) {
    const Pipeline::Changes small{{"working_side", 64}, {"superpixels", 20}, {"rounds", 1}};
    const Map expected = Pipeline(kind, method, small).detect(picture.view());
    int failures = 0;
    for (long allowed = 0;; allowed += 1 + allowed / 8, ++failures) {
      Pipeline pipeline(kind, method, small);
      until_failure = allowed;
      try {
        pipeline.analyze(picture.view());
        until_failure = -1;
        break;
      } catch (const std::bad_alloc&) {
        CHECK(pipeline.detect(picture.view()) == expected);
      }
    }
    CHECK(failures > 10);
  });
}

TEST_CASE("the C API reports running out of memory") {
  ifisl_result* result;
  until_failure = 0;
  const ifisl_status status = ifisl_result_new(&result);
  CHECK(status == IFISL_OUT_OF_MEMORY);
  CHECK(result == nullptr);
  CHECK(std::string(ifisl_message()) == "out of memory");
}

}  // namespace ifisl::test
