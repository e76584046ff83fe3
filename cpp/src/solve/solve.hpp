// The second step, solve: from a scene and hints to a solution.
#pragma once

#include "matte/matting.hpp"
#include "solve/solution.hpp"

namespace ifisl {

// What a stream's earlier frames say about this one, at the working size. Any part may be empty.
struct Past {
  Values votes;  // for each region: the log odds that it is the subject which hints chose
  Plane kept;    // or that subject's last map, where the light has changed too much for votes
  Plane map;     // the last map, moved with the camera
  Plane shares;  // its share in each pixel of the new one
};

// Who follows the hints that mend a detail. Those that choose an object always act on the map.
enum class Mender { map, mask_network };

Solution solve(std::shared_ptr<const Scene::Data> scene, CheckedHints hints, const Parameters& parameters,
               const Past& past, Mender mender);

// False if the map shows no object, or keeps all. The networks redraw an object; they have not learned to say
// that there is none.
bool has_matte(const Solution& solution);

// What `Matting` needs to refine the solution's map. It refers to both arguments.
MaskJob mask_job(const Solution& solution, const ModelInfo& model);

}  // namespace ifisl
