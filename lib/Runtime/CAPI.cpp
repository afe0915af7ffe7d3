//===- CAPI.cpp - The runtime's C API -------------------------------------===//

#include "Graph.h"
#include "opmath-c/Runtime.h"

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

static const Function &getFunction(const Program &program, size_t number) {
  if (number >= program.getFunctions().size() ||
      program.getFunctions()[number].isSetup)
    throw std::runtime_error("the program has no function " +
                             std::to_string(number) + " to call");
  return program.getFunctions()[number];
}

OpmathStatus opmathCall(OpmathProgram *program, size_t function,
                        void *const *buffers, int threads) {
  return catchErrors([&] {
    program->call(getFunction(*program, function), buffers, threads);
  });
}

OpmathStatus opmathGetWorkspaceBytes(const OpmathProgram *program,
                                     size_t function, void *const *buffers,
                                     size_t *bytes) {
  return catchErrors([&] {
    const Function &chosen = getFunction(*program, function);
    *bytes = chosen.getWorkspaceBytes(chosen.readSizes(buffers));
  });
}

OpmathStatus opmathLaunch(OpmathProgram *program, size_t function,
                          void *const *buffers, void *workspace, int device,
                          void *stream) {
  return catchErrors([&] {
    program->launch(getFunction(*program, function), buffers, workspace, device,
                    stream);
  });
}

const char *opmathGetError() { return lastError.c_str(); }

// The rest is for the Python package alone, and may change in any release.

namespace {
/// The first arguments of `opmathLaunch`.
struct GraphCall {
  OpmathProgram *program;
  size_t function;
  void *const *buffers;
};
} // namespace

extern "C" {
Graph *opmathPrivateCreateGraph() { return new Graph; }

void opmathPrivateDestroyGraph(Graph *graph) { delete graph; }

/// The calls of a graph share one workspace.
OpmathStatus opmathPrivateGetGraphWorkspaceBytes(const GraphCall *calls,
                                                 size_t count, size_t *bytes) {
  return catchErrors([&] {
    *bytes = 0;
    for (const GraphCall &call : std::span(calls, count)) {
      const Function &function = getFunction(*call.program, call.function);
      *bytes = std::max<size_t>(
          *bytes, function.getWorkspaceBytes(function.readSizes(call.buffers)));
    }
  });
}

OpmathStatus opmathPrivateLaunchGraph(Graph *graph, const GraphCall *calls,
                                      size_t count, void *workspace, int device,
                                      void *stream) {
  return catchErrors([&] {
    std::vector<GpuCall> bound;
    for (const GraphCall &call : std::span(calls, count))
      bound.push_back(
          call.program->bind(getFunction(*call.program, call.function),
                             call.buffers, workspace, device, stream));
    graph->launch(bound, stream);
  });
}
}
