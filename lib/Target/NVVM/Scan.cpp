//===- Scan.cpp - The kernel of a scan ------------------------------------===//
//
// A team of threads shares each line, with one chunk for each thread. A thread
// first reduces its chunk. It then combines the totals of the chunks before its
// own, and scans its chunk from there.
//
//===----------------------------------------------------------------------===//

#include "../Common/ScanLines.h"
#include "Schedules.h"
#include "ThreadNest.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// A team has at most this many threads, each with at least this many elements.
constexpr int64_t kMaxScanTeam = 256, kMinScanChunk = 8;
/// About as many threads as a large GPU runs at once.
constexpr int64_t kScanThreads = 1 << 17;

void nvvm::emitScan(Kernel &kernel, ScanOp op) {
  Sizes counts = getSizes(op);
  if (llvm::is_contained(counts, 0))
    return;
  Size length = std::exchange(counts[op.getDim()], 1),
       lineCount = multiplyAll(counts);
  int64_t size = ceilToPowerOfTwo(
      std::min({length.estimate() / kMinScanChunk,
                kScanThreads / std::max<int64_t>(lineCount.estimate(), 1),
                kMaxScanTeam}));
  Team team = Team::distribute(kernel, lineCount, size,
                               /*isAdjacent=*/counts.back() == 1);
  ScanLines line(kernel, op, delinearize(team.item, counts), Lanes::scalar());

  Expr chunk = kernel.index(length.ceilDiv(size)), zero = kernel.index(0);
  Expr limit = team.isActive.select(kernel.index(length), zero);
  Expr begin = (team.member * chunk).atMost(limit),
       end = (begin + chunk).atMost(limit);
  Expr total = line.createIdentity();
  if (size > 1) {
    Buffer totals =
        kernel.allocateShared(getScanType(op.getType().getElementType()),
                              {kernel.countThreads() / size, size});
    totals.store(line.accumulate(begin, end, total, /*stores=*/false),
                 totals.locate({team.number, team.member}), Lanes::scalar());
    kernel.barrier();
    total = emitLoop(zero, team.member, 1, total,
                     [&](Expr other, ArrayRef<Expr> before) -> Exprs {
                       return {line.combine(
                           before[0],
                           totals.load(totals.locate({team.number, other}),
                                       Lanes::scalar()))};
                     })
                .front();
  }
  line.accumulate(begin, end, total, /*stores=*/true);
}
