//===- Schedule.td - How a kernel arranges its loops ----------------------===//

#ifndef OPMATH_PLAN_SCHEDULE_TD
#define OPMATH_PLAN_SCHEDULE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "opmath/Plan/Base.td"

def Plan_ScheduleKind : I32Enum<"ScheduleKind", "kind of schedule", [
    I32EnumCase<"Stream", 0, "stream">,
    I32EnumCase<"Direct", 1, "direct">,
    I32EnumCase<"Staged", 2, "staged">,
    I32EnumCase<"Specialized", 3, "specialized">]> {
  let cppNamespace = Plan_Dialect.cppNamespace;
}

def Plan_ScheduleAttr : AttrDef<Plan_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "The loops of a product of M by K and K by N, or of attention";
  let description = [{
    An op lists its schedules in `opmath_plan.schedules`. A call runs the first whose
    `max_rows` is at least M, and the last one takes all other calls. For attention, M counts
    the queries and K the keys.

    | Field | Meaning |
    |---|---|
    | `kind` | `stream` reads both operands along K, where they lie. `direct` spreads N over a vector's lanes, and decodes the weight in registers. `staged` first brings operands into the first-level cache, or into shared memory. `specialized` has one warp of a GPU start bulk copies into shared memory, while groups of four others multiply. |
    | `matrix` | It multiplies on AMX, or on tensor cores. |
    | `tile_m`, `tile_n` | The part of the result that a thread of a CPU, or a block of a GPU, finishes at a time. |
    | `block_m`, `block_n` | The sums that stay in the registers of a thread, a warp or a group of warps. |
    | `k_step` | How much of K is staged at a time. |
    | `stages` | On a GPU, how many steps shared memory holds. |
    | `splits` | On a GPU, how many warps share each sum. |
    | `cluster` | On a GPU, how many blocks share each sum, if several do. |

    A field that is left out is 0, and must be so where a schedule has no use for it.

    ```mlir
    #opmath_plan.schedule<kind = staged, tile_m = 144, tile_n = 256, block_m = 6, block_n = 16,
                          k_step = 256>
    ```
  }];
  let parameters = (ins
    EnumParameter<Plan_ScheduleKind>:$kind,
    DefaultValuedParameter<"bool", "false">:$matrix,
    DefaultValuedParameter<"int64_t", "0">:$max_rows,
    "int64_t":$tile_m, DefaultValuedParameter<"int64_t", "0">:$tile_n,
    DefaultValuedParameter<"int64_t", "0">:$block_m,
    DefaultValuedParameter<"int64_t", "0">:$block_n,
    DefaultValuedParameter<"int64_t", "0">:$k_step,
    DefaultValuedParameter<"int64_t", "0">:$stages,
    DefaultValuedParameter<"int64_t", "0">:$splits,
    DefaultValuedParameter<"int64_t", "0">:$cluster);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif // OPMATH_PLAN_SCHEDULE_TD
