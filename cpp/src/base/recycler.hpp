// Stages return their outputs by value, so each call frees a few megabytes. An allocator that gives those
// back to the system makes the next call fault them in again, which doubles the core's time. So the process
// keeps a bounded number of freed blocks of each size.
#pragma once

#include <cstddef>

namespace ifisl {

// Aligned for the vector kernels. Any thread may call these. They take no lock, so a fork cannot strand one.
void* take_block(std::size_t bytes);
void give_block(void* block, std::size_t bytes) noexcept;

}  // namespace ifisl
