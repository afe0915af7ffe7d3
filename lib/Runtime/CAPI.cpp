//===- CAPI.cpp - The runtime's C API -------------------------------------===//

#include "opmath-c/Runtime.h"
#include "opmath/Runtime/Program.h"

using namespace mlir::opmath::runtime;

struct OpmathProgram : Program {
  using Program::Program;
};

static thread_local std::string lastError;

template <typename Action>
static OpmathStatus catchErrors(Action action) {
  try {
    action();
    return OpmathSuccess;
  } catch (const CheckFailure &error) {
    lastError = error.what();
    return OpmathCheckFailed;
  } catch (const std::exception &error) {
    lastError = error.what();
    return OpmathFailure;
  }
}

OpmathStatus opmathLoad(const void *artifact, size_t bytes,
                        OpmathProgram **program) {
  return catchErrors([&] {
    *program = new OpmathProgram(
        std::string_view(static_cast<const char *>(artifact), bytes));
  });
}

void opmathUnload(OpmathProgram *program) { delete program; }

const char *opmathGetManifest(const OpmathProgram *program) {
  return program->getManifest().c_str();
}

OpmathStatus opmathCall(OpmathProgram *program, size_t function,
                        void *const *buffers, int threads) {
  return catchErrors([&] {
    if (function >= program->getFunctions().size())
      throw std::runtime_error("the program has no function " +
                               std::to_string(function));
    program->call(program->getFunctions()[function], buffers, threads);
  });
}

const char *opmathGetError() { return lastError.c_str(); }
