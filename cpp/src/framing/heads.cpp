#include "framing/heads.hpp"

#include "framing/logits.hpp"

namespace ifisl {
namespace {

// All three are logits. A head's outline is at 0 where the network is sure of it.
constexpr float kFloor = -1.2f;
constexpr float kLeastPeak = -0.2f;
constexpr float kLeastDip = 0.6f;   // between two peaks, for them to be two heads
constexpr double kFullSize = 0.07;  // of the picture's side; a smaller head counts for less
// kLeastDip's twin for the probabilities, since the logits ripple all over a large, sure head.
constexpr double kLeastDipInChance = 0.06;

bool stands_out(float peak, float pass) {
  return peak - pass >= kLeastDip && sigmoid(peak) - sigmoid(pass) >= kLeastDipInChance;
}

struct Blob {
  int peak;    // a cell
  int parent;  // the blob that it is a shoulder of, or itself
};

// Floods the map from the top. Each cell joins the blob of its highest neighbour, and where two blobs meet,
// the lower stays apart only if it stands out from that pass. Gives each cell's blob, or -1.
Buffer<int> find_blobs(const Plane& logits, std::vector<Blob>& blobs) {
  const Buffer<float>& level = logits.values;
  const Buffer<int> cells = cells_above(logits, kFloor);
  Buffer<int> blob_of(logits.size(), -1);
  const auto root = [&](int blob) {
    while (blobs[blob].parent != blob) blob = blobs[blob].parent = blobs[blobs[blob].parent].parent;
    return blob;
  };
  for (const int cell : cells) {
    const int x = cell % logits.width, y = cell / logits.width;
    int highest = -1;
    for (int ny = std::max(y - 1, 0); ny <= std::min(y + 1, logits.height - 1); ++ny) {
      for (int nx = std::max(x - 1, 0); nx <= std::min(x + 1, logits.width - 1); ++nx) {
        const int next = ny * logits.width + nx;
        if (blob_of[next] < 0) continue;
        if (highest >= 0) {
          const auto [higher, lower] = std::minmax({root(blob_of[next]), root(blob_of[highest])});
          if (!stands_out(level[blobs[lower].peak], level[cell])) blobs[lower].parent = higher;
        }
        if (highest < 0 || level[next] > level[highest]) highest = next;
      }
    }
    blob_of[cell] = highest < 0 ? static_cast<int>(blobs.size()) : blob_of[highest];
    if (highest < 0) blobs.push_back({cell, blob_of[cell]});
  }
  for (const int cell : cells) blob_of[cell] = root(blob_of[cell]);
  return blob_of;
}

struct Moments {
  double weight = 0, saliency = 0, sum[2] = {}, squares[2] = {};

  // An ellipse reaches two standard deviations from its centre. A cell has a variance of its own.
  Span span(Axis axis, int cells) const {
    const double mean = sum[axis] / weight,
                 reach = 2 * std::sqrt(squares[axis] / weight - mean * mean + 1. / 12);
    return {std::max((mean - reach) / cells, 0.0), std::min((mean + reach) / cells, 1.0)};
  }
};

constexpr double kSupport = 0.4;         // the most that the map of heads adds to a face's score
constexpr double kLeastEvidence = 0.55;  // of the two together
constexpr double kPlainFace = 0.6;       // the score from which a head is surely a person's, from the front
constexpr double kFaceless = 0.45;       // what any other head counts for
constexpr double kLeastCover = 0.2;      // of a blob, by the faces that take its place
// A face and a blob with this IoU are one head, whose box moves towards the blob's, which has the hair.
constexpr double kSameHead = 0.4, kBlobShare = 0.25;

// A head before it is ranked.
struct Candidate {
  Rect region;                  // in shares of the network's input
  double sure, saliency, face;  // each is 0..1
};

std::vector<Candidate> from_blobs(const Plane& logits, const Plane& saliency) {
  std::vector<Blob> blobs;
  const Buffer<int> blob_of = find_blobs(logits, blobs);
  const auto height_of = [&](std::size_t blob) { return logits.values[blobs[blob].peak]; };
  std::vector<Moments> moments(blobs.size());
  for (int y = 0; y < logits.height; ++y) {
    for (int x = 0; x < logits.width; ++x) {
      const int blob = blob_of[y * logits.width + x];
      if (blob < 0) continue;
      // The outline is at half the peak's probability. A soft step there moves smoothly from frame to frame.
      const double weight = std::clamp(4 * sigmoid(logits[y][x]) / sigmoid(height_of(blob)) - 1.5, 0.0, 1.0);
      Moments& m = moments[blob];
      m.weight += weight;
      m.saliency += weight * saliency[y * saliency.height / logits.height][x * saliency.width / logits.width];
      const double at[] = {x + 0.5, y + 0.5};
      for (const Axis axis : {kAcross, kDown})
        m.sum[axis] += weight * at[axis], m.squares[axis] += weight * at[axis] * at[axis];
    }
  }
  std::vector<Candidate> heads;
  for (std::size_t blob = 0; blob < blobs.size(); ++blob) {
    const Moments& m = moments[blob];
    if (m.weight < 1.5 || height_of(blob) < kLeastPeak) continue;
    heads.push_back({{m.span(kAcross, logits.width), m.span(kDown, logits.height)},
                     std::min(2 * sigmoid(height_of(blob)) - 0.7, 1.0),
                     m.saliency / m.weight,
                     0});
  }
  return heads;
}

// The mean of nine points about the middle of the face.
double around_face(const Plane& plane, const Face& face) {
  const auto cell = [&](Axis axis, int step, int cells) {
    const double at = face.middle(axis) + 0.2 * step * face.head[axis].length();
    return static_cast<int>(std::clamp(at * cells, 0.0, cells - 1.0));
  };
  double sum = 0;
  for (int i = 0; i < 9; ++i)
    sum += plane[cell(kDown, i / 3 - 1, plane.height)][cell(kAcross, i % 3 - 1, plane.width)];
  return sum / 9;
}

// Alone, the votes take some hands for faces, so the map of heads has a say.
std::vector<Candidate> from_faces(const FaceVotes& votes, const Plane& logits, const Plane& saliency) {
  std::vector<Candidate> heads;
  for (const Face& face : find_faces(votes)) {
    const double support = logits.size() ? sigmoid(around_face(logits, face) + 1) : 0.5;
    const double evidence = face.score + kSupport * support - kLeastEvidence;
    if (evidence <= 0) continue;
    Rect region = face.head;
    for (Span& span : region) span = {std::max(span.begin, 0.0), std::min(span.end, 1.0)};
    heads.push_back({region, std::min(0.3 + 2.5 * evidence, 1.0), around_face(saliency, face),
                     std::min(face.score / kPlainFace, 1.0)});
  }
  return heads;
}

// A blob in the map of heads is blurred, and may be several heads, so the faces on it replace it. If they
// cover little of it, it is an animal or a person from behind, and its faint faces are false.
void add_blob(const Candidate& blob, std::vector<Candidate>& faces, std::vector<Candidate>& heads) {
  double covered = 0;
  for (const Candidate& face : faces)
    covered += face.face * face.face * shared_area(face.region, blob.region);
  if (covered < kLeastCover * area_of(blob.region)) {
    heads.push_back(blob);
    const auto is_spot = [&](const Candidate& face) {
      return face.face < 1 && 2 * shared_area(face.region, blob.region) > area_of(face.region);
    };
    faces.erase(std::remove_if(faces.begin(), faces.end(), is_spot), faces.end());
    return;
  }
  for (Candidate& face : faces) {
    if (iou(face.region, blob.region) > kSameHead)
      face.region = between(face.region, blob.region, kBlobShare);
  }
}

}  // namespace

std::vector<Head> find_heads(const Plane& logits, const FaceVotes& votes, const Plane& saliency,
                             const Rect& content) {
  std::vector<Candidate> faces = from_faces(votes, logits, saliency), found;
  for (const Candidate& blob : from_blobs(logits, saliency)) add_blob(blob, faces, found);
  found.insert(found.end(), faces.begin(), faces.end());
  const double faceless = votes[0].size() ? kFaceless : 1;
  std::vector<Head> heads;
  for (const auto& [region, sure, share, face] : found) {
    // A face draws the eye even where the map leaves its owner out.
    const double salient = Span{0.25 + 0.5 * face, 1}.at(share), kind = Span{faceless, 1}.at(face);
    const double large = std::min(std::sqrt(area_of(region)) / kFullSize, 1.0);
    heads.push_back({part_of(content, region), share > 0.5, sure, sure * salient * kind * large});
  }
  std::stable_sort(heads.begin(), heads.end(),
                   [](const Head& a, const Head& b) { return a.rank() > b.rank(); });
  return heads;
}

}  // namespace ifisl
