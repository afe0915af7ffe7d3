//===- run-model.c - Run an artifact, or compile and run IR, from C -------===//
//
// For a function with one input and one output, which are raw bytes in a file
// and on stdout. A real program reads their sizes from opmathGetManifest.
//
//===----------------------------------------------------------------------===//

#include "opmath-c/Compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds, const char *message) {
  if (holds)
    return;
  fprintf(stderr, "run-model: %s\n", message);
  exit(1);
}

static char *readFile(const char *path, size_t *bytes) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, "cannot read a file");
  *bytes = ftell(file);
  char *contents = malloc(*bytes + 1);
  require(contents && fseek(file, 0, SEEK_SET) == 0 &&
              fread(contents, 1, *bytes, file) == *bytes,
          "cannot read a file");
  fclose(file);
  return contents;
}

static OpmathProgram *load(const char *path) {
  size_t bytes = 0;
  char *contents = readFile(path, &bytes);
  const char *artifact = contents;
  OpmathCompilation *compilation = NULL;
  if (strstr(path, ".mlir")) {
    OpmathStatus status =
        opmathCompile(contents, bytes, "precision=eager", &compilation);
    require(status == OpmathSuccess, opmathGetMessages(compilation));
    artifact = opmathGetOutput(compilation, &bytes);
  }
  OpmathProgram *program = NULL;
  OpmathStatus status = opmathLoad(artifact, bytes, &program);
  require(status == OpmathSuccess, opmathGetError());
  opmathFreeCompilation(compilation);
  free(contents);
  return program;
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: run-model PROGRAM INPUT OUTPUT_BYTES");
  OpmathProgram *program = load(argv[1]);
  size_t inputBytes = 0, outputBytes = strtoul(argv[3], NULL, 10);
  void *buffers[] = {readFile(argv[2], &inputBytes), malloc(outputBytes)};
  OpmathStatus status = opmathCall(program, 0, buffers, /*threads=*/2);
  require(status == OpmathSuccess, opmathGetError());
  fwrite(buffers[1], 1, outputBytes, stdout);
  opmathUnload(program);
  free(buffers[0]);
  free(buffers[1]);
  return 0;
}
