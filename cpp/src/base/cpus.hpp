#pragma once

#include <string>

namespace ifisl {

// The tightest CPU quota on this process's cgroup or any above it, in CPUs; infinite if there is none.
// `root` stands for "/".
double cgroup_quota(const std::string& root);

}  // namespace ifisl
