/* The C API: prints "x y width height" of a photo's best crop. */
#include <ifisl/ifisl.h>
#include <stb_image.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: crop MODEL PHOTO ASPECT (ifisl %s)\n", ifisl_version());
    return 1;
  }
  int width, height;
  stbi_uc* pixels = stbi_load(argv[2], &width, &height, NULL, 4);
  if (!pixels) {
    fprintf(stderr, "%s: %s\n", argv[2], stbi_failure_reason());
    return 1;
  }

  const ifisl_image image = {pixels, width, height, 4 * width, IFISL_RGBA, IFISL_U8};
  ifisl_detector* detector = NULL;
  ifisl_result* result = NULL;
  ifisl_box crop = {0, 0, 0, 0};
  ifisl_status status = ifisl_detector_open(argv[1], NULL, &detector);
  if (status == IFISL_OK) status = ifisl_result_new(&result);
  if (status == IFISL_OK) status = ifisl_analyze(detector, &image, NULL, result);
  if (status == IFISL_OK)
    status = ifisl_result_crop_box(result, width, height, atof(argv[3]), NULL, 0, &crop);
  if (status == IFISL_OK) {
    printf("%d %d %d %d\n", crop.x, crop.y, crop.width, crop.height);
  } else {
    fprintf(stderr, "%s: %s\n", ifisl_status_name(status), ifisl_message());
  }

  ifisl_result_free(result);
  ifisl_detector_free(detector);
  stbi_image_free(pixels);
  return status != IFISL_OK;
}
