/* Salient object detection for C99, and for other languages through it.
 *
 *   ifisl_detector* detector = NULL;
 *   ifisl_image image = {pixels, width, height, stride, IFISL_BGR, IFISL_U8};
 *   ifisl_map map = {levels, width, height, width, IFISL_U8};
 *   if (ifisl_detector_open("fast.onnx", NULL, &detector) || ifisl_detect(detector, &image, NULL, &map))
 *     fprintf(stderr, "%s\n", ifisl_message());
 *   ifisl_detector_free(detector);
 *
 * Threads: any number may share a detector, or read one scene or result. A job or a stream serves one at a
 * time. With `threads = 1`, no thread is started.
 *
 * No exception leaves a call, and nothing aborts or prints. No pointer is kept past a call, except the
 * options' environment. A function that makes an object sets it to NULL on failure; freeing NULL is fine.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ifisl/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ifisl_status {
  IFISL_OK = 0,
  IFISL_INVALID_ARGUMENT = 1,
  IFISL_TOO_LARGE = 2,
  IFISL_BAD_MODEL = 3,
  IFISL_NEWER_MODEL = 4,
  IFISL_RUNTIME_ERROR = 5,
  IFISL_OUT_OF_MEMORY = 6
} ifisl_status;

/* "major.minor.patch" */
IFISL_API const char* ifisl_version(void);
/* Such as "IFISL_BAD_MODEL". */
IFISL_API const char* ifisl_status_name(int status);
/* Why this thread's last failed call failed. It is valid until the thread's next failure. */
IFISL_API const char* ifisl_message(void);

/* ---- Plain data. The C++ types of <ifisl/ifisl.hpp> say more. */

enum ifisl_layout { IFISL_RGB, IFISL_BGR, IFISL_RGBA, IFISL_BGRA, IFISL_GREY, IFISL_GREY_ALPHA };
enum ifisl_sample { IFISL_U8, IFISL_U16, IFISL_F32 };

typedef struct ifisl_image {
  const void* data; /* the top left pixel */
  int width;
  int height;
  ptrdiff_t row_stride; /* in bytes; negative for bottom-up images */
  int layout;
  int sample;
} ifisl_image;

/* The caller's buffer, of the image's size: 0..255 as IFISL_U8, or 0..1 as IFISL_F32. */
typedef struct ifisl_map {
  void* data;
  int width;
  int height;
  ptrdiff_t row_stride;
  int sample;
} ifisl_map;

/* The caller's buffer for a cut-out, of the image's size. */
typedef struct ifisl_cutout {
  void* data;
  int width;
  int height;
  ptrdiff_t row_stride;
  int layout; /* with alpha, unless the background is opaque */
  int sample;
} ifisl_cutout;

/* Each part runs 0..1, and alpha is straight. */
typedef struct ifisl_colour {
  float red;
  float green;
  float blue;
  float alpha;
} ifisl_colour;

/* What a cut-out is laid over. All zeros is nothing. */
typedef struct ifisl_background {
  ifisl_colour colour;
  const ifisl_image* image; /* or NULL; over the colour, centred, and scaled to cover the cut-out */
  float blur; /* not 0: the picture's own background, blurred by this share of its side, such as 0.015 */
} ifisl_background;

typedef struct ifisl_box {
  int x;
  int y;
  int width;
  int height;
} ifisl_box;

typedef struct ifisl_point {
  double x;
  double y;
} ifisl_point;

/* Start from all zeros. Calls that take hints also take NULL. */
typedef struct ifisl_hints {
  const ifisl_point* keep; /* pixels that end on the object */
  size_t keep_count;
  const ifisl_point* remove; /* pixels that end on the background */
  size_t remove_count;
  const ifisl_box* box; /* around the object, or NULL; nothing outside it is kept */
  int width;            /* of the picture that these are measured on; 0: of the described image */
  int height;
} ifisl_hints;

typedef struct ifisl_location {
  float confidence; /* the mask's expected IoU; under 0.5, do not trust it */
  double focus_x;
  double focus_y;
  size_t box_count; /* the objects found, which may be more than were asked for */
} ifisl_location;

typedef struct ifisl_parameter {
  const char* name;
  double value;
} ifisl_parameter;

/* Start from ifisl_default_options(). All zeros, or a NULL pointer to it, gives the defaults too. */
typedef struct ifisl_options {
  const char* method;                /* "ifisl" or "point-to-set" */
  const ifisl_parameter* parameters; /* changes to the model's preset */
  size_t parameter_count;
  /* A detector's only. */
  int threads;                /* 0: the CPUs that this process may really use, at most 4 */
  struct OrtEnv* environment; /* the host's own, which must outlive the detector */
  int environment_threads;    /* not 0: run on that environment's global thread pools */
  /* The size of the host's struct; 0 means that it ends here. Later options come after this, so a library and
   * a host of different releases agree on them, and an option that the library lacks is refused if it is set.
   */
  size_t size;
} ifisl_options;

static inline ifisl_options ifisl_default_options(void) {
  ifisl_options options = {NULL, NULL, 0, 0, NULL, 0, sizeof(ifisl_options)};
  return options;
}

typedef struct ifisl_parameter_info {
  const char* name;
  const char* help;
  double least;
  double most;
  int whole; /* not 0: whole numbers only */
} ifisl_parameter_info;

IFISL_API size_t ifisl_parameter_count(void);
IFISL_API ifisl_status ifisl_parameter_at(size_t index, ifisl_parameter_info* info);

/* ---- A model's facts. They, and their strings, belong to the detector or job that gave them. */

typedef struct ifisl_model ifisl_model;

typedef struct ifisl_model_info {
  const char* preset;
  const char* backbone;
  const char* precision;
  size_t graph_count;
} ifisl_model_info;

typedef struct ifisl_graph_info {
  const char* role;
  int used;      /* 0: the library never asks for this graph */
  size_t offset; /* these bytes of the file are an ONNX model with this graph */
  size_t size;
} ifisl_graph_info;

IFISL_API ifisl_status ifisl_model_facts(const ifisl_model* model, ifisl_model_info* info);
IFISL_API ifisl_status ifisl_model_graph(const ifisl_model* model, size_t graph, ifisl_graph_info* info);
/* The name of an output that the library reads; NULL past the last. */
IFISL_API const char* ifisl_model_output(const ifisl_model* model, size_t graph, size_t index);

/* ---- A scene holds all that solving needs of a picture, and may be solved again. */

typedef struct ifisl_scene ifisl_scene;

IFISL_API ifisl_status ifisl_scene_new(ifisl_scene** scene);
IFISL_API void ifisl_scene_free(ifisl_scene* scene);

/* ---- A result holds one detection, and borrows no pixels. */

typedef struct ifisl_result ifisl_result;

IFISL_API ifisl_status ifisl_result_new(ifisl_result** result);
IFISL_API void ifisl_result_free(ifisl_result* result);
/* What it was solved from, to solve again with other hints. */
IFISL_API ifisl_status ifisl_result_scene(const ifisl_result* result, ifisl_scene* scene);
/* Writes the map, snapped to the edges of `image`: the detected picture, at any scale. */
IFISL_API ifisl_status ifisl_result_render(const ifisl_result* result, const ifisl_image* image,
                                           const ifisl_map* map);
/* Writes the objects over the background, or over nothing if that is NULL. No removed pixel is kept. */
IFISL_API ifisl_status ifisl_result_cut_out(const ifisl_result* result, const ifisl_image* image,
                                            const ifisl_cutout* cutout, const ifisl_colour* background);
/* The same, from a map that the host has. */
IFISL_API ifisl_status ifisl_cut_out(const ifisl_image* image, const ifisl_map* map,
                                     const ifisl_cutout* cutout, const ifisl_colour* background);
/* Those two, over any background. */
IFISL_API ifisl_status ifisl_result_cut_out_over(const ifisl_result* result, const ifisl_image* image,
                                                 const ifisl_cutout* cutout,
                                                 const ifisl_background* background);
IFISL_API ifisl_status ifisl_cut_out_over(const ifisl_image* image, const ifisl_map* map,
                                          const ifisl_cutout* cutout, const ifisl_background* background);
/* The box around all that a cut-out of the given size keeps, estimated; all zeros if nothing. */
IFISL_API ifisl_status ifisl_result_bounds(const ifisl_result* result, int width, int height,
                                           ifisl_box* bounds);
/* The same, exactly, from a map. */
IFISL_API ifisl_status ifisl_map_bounds(const ifisl_map* map, ifisl_box* bounds);
/* The geometry for that picture at the given size, and up to `capacity` boxes, the most salient first. */
IFISL_API ifisl_status ifisl_result_locate(const ifisl_result* result, int width, int height,
                                           ifisl_location* location, ifisl_box* boxes, size_t capacity);
/* Up to `capacity` heads of people and animals, the largest first, and how many there are. */
IFISL_API ifisl_status ifisl_result_heads(const ifisl_result* result, int width, int height, size_t* count,
                                          ifisl_box* heads, size_t capacity);
/* How sure each of those is, from 0 to 1. */
IFISL_API ifisl_status ifisl_result_head_scores(const ifisl_result* result, int width, int height,
                                                size_t* count, float* scores, size_t capacity);
/* Up to `capacity` blocks of prominent text, the largest first, and how many there are. */
IFISL_API ifisl_status ifisl_result_lettering(const ifisl_result* result, int width, int height,
                                              size_t* count, ifisl_box* blocks, size_t capacity);
/* The largest crop with width / height = aspect. It keeps the `protect` regions, then heads, then titles,
 * then the objects. */
IFISL_API ifisl_status ifisl_result_crop_box(const ifisl_result* result, int width, int height, double aspect,
                                             const ifisl_box* protect, size_t protect_count, ifisl_box* crop);
/* The same, as tight as `zoom` asks. A padded box reaches outside the picture, and cuts nothing;
 * IFISL_PAD_AUTO pads only where the crop would cut through a title, or into a graphic. */
enum ifisl_pad { IFISL_PAD_NEVER, IFISL_PAD_ALWAYS, IFISL_PAD_AUTO };
enum ifisl_zoom { IFISL_ZOOM_NONE, IFISL_ZOOM_HEAD, IFISL_ZOOM_OBJECT };
IFISL_API ifisl_status ifisl_result_zoom_box(const ifisl_result* result, int width, int height, double aspect,
                                             const ifisl_box* protect, size_t protect_count, int zoom,
                                             int pad, ifisl_box* crop);
/* The working image's size, and up to `capacity` of its pixels' superpixels, row by row. */
IFISL_API ifisl_status ifisl_result_superpixels(const ifisl_result* result, int* width, int* height,
                                                int32_t* labels, size_t capacity);
/* An intermediate value of each superpixel, up to `capacity`, and how many there are. `name` is a prior's,
 * "smoothed", or "coarse", "samples", "removed" or "saliency" of the given round, from 0. */
IFISL_API ifisl_status ifisl_result_stage(const ifisl_result* result, const char* name, size_t round,
                                          size_t* count, float* values, size_t capacity);

/* ---- A reframer crops a recorded clip, and looks ahead; <ifisl/reframer.hpp> says how to use it. */

typedef struct ifisl_reframer ifisl_reframer;

IFISL_API double ifisl_reframer_look_ahead(void); /* in seconds */
IFISL_API ifisl_status ifisl_reframer_new(double aspect, ifisl_reframer** reframer);
IFISL_API void ifisl_reframer_free(ifisl_reframer* reframer);
/* `result` is of a frame of that size, at that time. `cut` is not 0 for the first frame of a shot. */
IFISL_API ifisl_status ifisl_reframer_add(ifisl_reframer* reframer, const ifisl_result* result, int width,
                                          int height, double seconds, int cut);
IFISL_API ifisl_status ifisl_reframer_crop_at(ifisl_reframer* reframer, double seconds, ifisl_box* crop);

/* ---- A stream steadies the maps and crops of consecutive frames, and holds a frame's hints until a scene
 * cut. Calls that take one also take NULL. */

typedef struct ifisl_stream ifisl_stream;

/* The share of the past in each map is from 0 up to, but not including, 1. */
IFISL_API ifisl_status ifisl_stream_new(float past_share, ifisl_stream** stream);
IFISL_API void ifisl_stream_free(ifisl_stream* stream);
IFISL_API void ifisl_stream_reset(ifisl_stream* stream);

/* ---- A detector runs the network with ONNX Runtime. These need the library ifisl_onnx. */

typedef struct ifisl_detector ifisl_detector;

/* On Windows, the path is in UTF-8. */
IFISL_API ifisl_status ifisl_detector_open(const char* model_path, const ifisl_options* options,
                                           ifisl_detector** detector);
IFISL_API ifisl_status ifisl_detector_from_memory(const void* model, size_t size,
                                                  const ifisl_options* options, ifisl_detector** detector);
IFISL_API void ifisl_detector_free(ifisl_detector* detector);
IFISL_API ifisl_status ifisl_detect(const ifisl_detector* detector, const ifisl_image* image,
                                    ifisl_stream* stream, const ifisl_map* map);
/* Writes the objects over the background, or over nothing if that is NULL. */
IFISL_API ifisl_status ifisl_detect_cut_out(const ifisl_detector* detector, const ifisl_image* image,
                                            ifisl_stream* stream, const ifisl_cutout* cutout,
                                            const ifisl_background* background);
/* As ifisl_analyze, with no matte: all that boxes and crops need. */
IFISL_API ifisl_status ifisl_analyze_map(const ifisl_detector* detector, const ifisl_image* image,
                                         ifisl_stream* stream, ifisl_result* result);
IFISL_API ifisl_status ifisl_analyze(const ifisl_detector* detector, const ifisl_image* image,
                                     ifisl_stream* stream, ifisl_result* result);
/* A new result for the same picture, from these hints alone. The backbone does not run again. `refined` may
 * be `result`, and is left as it was on failure. */
IFISL_API ifisl_status ifisl_refine(const ifisl_detector* detector, const ifisl_result* result,
                                    const ifisl_hints* hints, ifisl_result* refined);
/* The two steps of ifisl_analyze, of which the second takes hints. */
IFISL_API ifisl_status ifisl_describe(const ifisl_detector* detector, const ifisl_image* image,
                                      ifisl_scene* scene);
IFISL_API ifisl_status ifisl_solve(const ifisl_detector* detector, const ifisl_scene* scene,
                                   const ifisl_hints* hints, ifisl_stream* stream, ifisl_result* result);
IFISL_API const ifisl_model* ifisl_detector_model(const ifisl_detector* detector);
IFISL_API ifisl_status ifisl_detector_parameter(const ifisl_detector* detector, const char* name,
                                                double* value);

/* ---- A job runs the steps for a host that runs the networks itself. */

typedef struct ifisl_job ifisl_job;

/* A graph's input or output: packed (height, width, channels), IFISL_U8 or IFISL_F32. */
typedef struct ifisl_tensor {
  const char* name; /* as in the model file */
  const void* data;
  int height;
  int width;
  int channels;
  int sample;
} ifisl_tensor;

/* A graph that the job needs the host to run. It is valid until the job's next call. */
typedef struct ifisl_request {
  size_t graph;
  const ifisl_tensor* inputs;
  size_t input_count;
} ifisl_request;

IFISL_API ifisl_status ifisl_job_new(const void* model, size_t size, const ifisl_options* options,
                                     ifisl_job** job);
IFISL_API void ifisl_job_free(ifisl_job* job);
IFISL_API const ifisl_model* ifisl_job_model(const ifisl_job* job);
IFISL_API ifisl_status ifisl_job_parameter(const ifisl_job* job, const char* name, double* value);
/* A step sets `request`, to NULL when it is done. Until then, run the graph and resume with its outputs. */
IFISL_API ifisl_status ifisl_job_describe(ifisl_job* job, const ifisl_image* image,
                                          const ifisl_request** request);
IFISL_API ifisl_status ifisl_job_solve(ifisl_job* job, const ifisl_scene* scene, const ifisl_hints* hints,
                                       ifisl_stream* stream, const ifisl_request** request);
IFISL_API ifisl_status ifisl_job_resume(ifisl_job* job, const ifisl_tensor* outputs, size_t output_count,
                                        const ifisl_request** request);
/* What the step made, once it is done. */
IFISL_API ifisl_status ifisl_job_take_scene(ifisl_job* job, ifisl_scene* scene);
IFISL_API ifisl_status ifisl_job_take_result(ifisl_job* job, ifisl_result* result);
/* Both steps, for a model that needs one graph run once. The input, "image", is packed 8-bit RGB, valid until
 * the job's next image. */
IFISL_API ifisl_status ifisl_job_prepare(ifisl_job* job, const ifisl_image* image, ifisl_image* input);
IFISL_API ifisl_status ifisl_job_finish(ifisl_job* job, const ifisl_tensor* outputs, size_t output_count,
                                        ifisl_stream* stream, ifisl_result* result);

#ifdef __cplusplus
}
#endif
