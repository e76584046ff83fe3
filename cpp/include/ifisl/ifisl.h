/* Salient object detection for C99, and for other languages through it.
 *
 *   ifisl_detector* detector = NULL;
 *   ifisl_image image = {pixels, width, height, stride, IFISL_BGR, IFISL_U8};
 *   ifisl_map map = {levels, width, height, width, IFISL_U8};
 *   if (ifisl_detector_open("fast.onnx", NULL, &detector) || ifisl_detect(detector, &image, NULL, &map))
 *     fprintf(stderr, "%s\n", ifisl_message());
 *   ifisl_detector_free(detector);
 *
 * Threads: any number may share a detector, or read one result. A job or a stream serves one at a time.
 * With `threads = 1`, no thread is started.
 *
 * No exception leaves a call, and nothing aborts or prints. No pointer is kept past a call, except the
 * options' environment. A function that makes an object sets it to NULL on failure; freeing NULL is fine.
 */
#pragma once

#include <stddef.h>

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

typedef struct ifisl_box {
  int x;
  int y;
  int width;
  int height;
} ifisl_box;

typedef struct ifisl_location {
  float confidence; /* 0..1; under 0.5, nothing stands out */
  double focus_x;
  double focus_y;
  size_t box_count; /* the objects found, which may be more than were asked for */
} ifisl_location;

typedef struct ifisl_parameter {
  const char* name;
  double value;
} ifisl_parameter;

/* All zeros, or a NULL pointer to it, gives the defaults. */
typedef struct ifisl_options {
  const char* method;                /* "ifisl" or "point-to-set" */
  const ifisl_parameter* parameters; /* changes to the model's preset */
  size_t parameter_count;
  /* A detector's only. */
  int threads;                /* 0: the CPUs that this process may really use, at most 4 */
  struct OrtEnv* environment; /* the host's own, which must outlive the detector */
  int environment_threads;    /* not 0: run on that environment's global thread pools */
} ifisl_options;

/* ---- A result holds one detection, and no pixels. Reuse it from frame to frame. */

typedef struct ifisl_result ifisl_result;

IFISL_API ifisl_status ifisl_result_new(ifisl_result** result);
IFISL_API void ifisl_result_free(ifisl_result* result);
/* Writes the map, snapped to the edges of `image`: the detected picture, at any scale. */
IFISL_API ifisl_status ifisl_result_render(const ifisl_result* result, const ifisl_image* image,
                                           const ifisl_map* map);
/* The geometry for that picture at the given size, and up to `capacity` boxes, the most salient first. */
IFISL_API ifisl_status ifisl_result_locate(const ifisl_result* result, int width, int height,
                                           ifisl_location* location, ifisl_box* boxes, size_t capacity);
/* The largest crop with width / height = aspect. It keeps the `protect` regions before all else. */
IFISL_API ifisl_status ifisl_result_crop_box(const ifisl_result* result, int width, int height, double aspect,
                                             const ifisl_box* protect, size_t protect_count, ifisl_box* crop);

/* ---- A stream steadies the maps of consecutive frames. Calls that take one also take NULL. */

typedef struct ifisl_stream ifisl_stream;

/* `smoothing` is the share of the past in each map: from 0 up to, but not including, 1. */
IFISL_API ifisl_status ifisl_stream_new(float smoothing, ifisl_stream** stream);
IFISL_API void ifisl_stream_free(ifisl_stream* stream);
IFISL_API void ifisl_stream_reset(ifisl_stream* stream);

/* ---- A detector runs the network with ONNX Runtime. These need the library ifisl_onnx. */

typedef struct ifisl_detector ifisl_detector;

IFISL_API ifisl_status ifisl_detector_open(const char* model_path, const ifisl_options* options,
                                           ifisl_detector** detector);
IFISL_API ifisl_status ifisl_detector_from_memory(const void* model, size_t size,
                                                  const ifisl_options* options, ifisl_detector** detector);
IFISL_API void ifisl_detector_free(ifisl_detector* detector);
IFISL_API ifisl_status ifisl_detect(const ifisl_detector* detector, const ifisl_image* image,
                                    ifisl_stream* stream, const ifisl_map* map);
IFISL_API ifisl_status ifisl_analyze(const ifisl_detector* detector, const ifisl_image* image,
                                     ifisl_stream* stream, ifisl_result* result);

/* ---- A job is the work on either side of a network that the host runs itself. */

typedef struct ifisl_job ifisl_job;

/* One output of the network: packed (height, width, channels), IFISL_U8 or IFISL_F32. */
typedef struct ifisl_output {
  const char* name; /* as in the model file */
  const void* data;
  int height;
  int width;
  int channels;
  int sample;
} ifisl_output;

IFISL_API ifisl_status ifisl_job_new(const void* model, size_t size, const ifisl_options* options,
                                     ifisl_job** job);
IFISL_API void ifisl_job_free(ifisl_job* job);
/* Gives the network's input, "image": packed 8-bit RGB, valid until the job's next ifisl_job_prepare. */
IFISL_API ifisl_status ifisl_job_prepare(ifisl_job* job, const ifisl_image* image, ifisl_image* input);
IFISL_API ifisl_status ifisl_job_finish(ifisl_job* job, const ifisl_output* outputs, size_t output_count,
                                        ifisl_stream* stream, ifisl_result* result);

#ifdef __cplusplus
}
#endif
