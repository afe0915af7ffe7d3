//===- Passes.td - Every pass, for the reference page ---------------------===//

#ifndef OPMATH_PASSES_TD
#define OPMATH_PASSES_TD

include "opmath/Conversion/Passes.td"
include "opmath/Folding/Passes.td"
include "opmath/Import/Passes.td"
include "opmath/Plan/Passes.td"
include "opmath/Target/CPU/Passes.td"
include "opmath/Target/NVVM/Passes.td"
include "opmath/Transforms/Passes.td"

#endif // OPMATH_PASSES_TD
