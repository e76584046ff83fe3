#include "framing/faces.hpp"

#include "framing/logits.hpp"

namespace ifisl {
namespace {

constexpr float kLeastVote = -2;          // a logit
constexpr double kUsualSize = 0.2;        // as in training/read_out_losses.py
constexpr double kSameHead = 0.45;        // of the smaller box, that two votes for one head share
constexpr std::size_t kMostVotes = 1024;  // every two may be compared

Face vote_at(const FaceVotes& votes, int cell) {
  const int cells[] = {votes[0].width, votes[0].height}, at[] = {cell % cells[0], cell / cells[0]};
  Face vote{{}, sigmoid(votes[0].values[cell])};
  for (const Axis axis : {kAcross, kDown}) {
    const double size =
        kUsualSize * std::exp(std::clamp(votes[3 + axis].values[cell] / kVoteGain, -4.0, 2.0));
    const double offset = std::clamp(votes[1 + axis].values[cell] / kVoteGain, -1.0, 1.0);
    const double middle = std::clamp((at[axis] + 0.5) / cells[axis] + size * offset, 0.0, 1.0);
    vote.head[axis] = {middle - size / 2, middle + size / 2};
  }
  return vote;
}

}  // namespace

// Each vote joins the surest face that it agrees with, whose box is then the mean of its votes.
std::vector<Face> find_faces(const FaceVotes& votes) {
  Buffer<int> cells = cells_above(votes[0], kLeastVote);
  cells.resize(std::min(cells.size(), kMostVotes));
  std::vector<Face> faces;
  std::vector<double> weights;
  for (const int cell : cells) {
    const Face vote = vote_at(votes, cell);
    const auto same = std::find_if(faces.begin(), faces.end(), [&](const Face& face) {
      return shared_area(face.head, vote.head) > kSameHead * std::min(area_of(face.head), area_of(vote.head));
    });
    const double weight = vote.score * vote.score;
    if (same == faces.end()) {
      faces.push_back(vote), weights.push_back(weight);
    } else {
      same->head = between(same->head, vote.head, weight / (weights[same - faces.begin()] += weight));
    }
  }
  return faces;
}

}  // namespace ifisl
