/* The C header is strict C99, and a C program links with the core alone. Takes the expected version. */
#include <ifisl/ifisl.h>
#include <string.h>

int main(int argc, char** argv) {
  ifisl_job* job;
  const ifisl_status status = ifisl_job_new("no model", 8, NULL, &job);
  return !(argc == 2 && strcmp(ifisl_version(), argv[1]) == 0 && status == IFISL_BAD_MODEL && job == NULL &&
           strstr(ifisl_message(), "not ONNX"));
}
