//===- Lowering.h - What the lowering patterns share ----------------------===//

#ifndef OPMATH_LIB_CONVERSION_LOWERING_H
#define OPMATH_LIB_CONVERSION_LOWERING_H

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Transforms/DialectConversion.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"

namespace mlir::opmath {

/// Whether `op` is not kept, and has been widened if it needs to be.
bool isReadyToLower(Operation *op);

/// Collects one lowering function for each op. A function gets the op and its
/// converted operands, and returns the replacement, or null after an error.
class Lowerings {
public:
  template <typename OpTy>
  using Function = std::function<Value(ImplicitLocOpBuilder &, OpTy,
                                       typename OpTy::Adaptor)>;

  Lowerings(const TypeConverter &converter, RewritePatternSet &patterns)
      : converter(converter), patterns(patterns) {}

  template <typename OpTy>
  void add(Function<OpTy> function) {
    patterns.add<Pattern<OpTy>>(converter, patterns.getContext(),
                                std::move(function));
  }

private:
  template <typename OpTy>
  struct Pattern : OpConversionPattern<OpTy> {
    Pattern(const TypeConverter &converter, MLIRContext *context,
            Function<OpTy> function)
        : OpConversionPattern<OpTy>(converter, context),
          function(std::move(function)) {}

    LogicalResult
    matchAndRewrite(OpTy op, typename OpTy::Adaptor adaptor,
                    ConversionPatternRewriter &rewriter) const override {
      if (!isReadyToLower(op))
        return failure();
      ImplicitLocOpBuilder b(op.getLoc(), rewriter);
      Value result = function(b, op, adaptor);
      if (result)
        rewriter.replaceOp(op, result);
      return success(result != nullptr);
    }

    Function<OpTy> function;
  };

  const TypeConverter &converter;
  RewritePatternSet &patterns;
};

void populatePointwiseLowerings(const TypeConverter &converter,
                                RewritePatternSet &patterns);
void populateQuantizationLowerings(Lowerings &lowerings);
void populateReductionLowerings(Lowerings &lowerings);
void populateAttentionLowering(Lowerings &lowerings);
void populateShapeLowerings(Lowerings &lowerings);
void populateIndexingLowerings(Lowerings &lowerings);
void populateSortingLowerings(Lowerings &lowerings);
void populateWindowLowerings(Lowerings &lowerings);

/// A linalg.generic with one result, described an operand at a time.
class GenericBuilder {
public:
  /// Gets the elements of the inputs, then the accumulator if there is one.
  using Body = function_ref<Expr(ArrayRef<Expr>)>;

  GenericBuilder(ImplicitLocOpBuilder &b, ArrayRef<int64_t> loopSizes);

  /// With the values of the dynamic sizes, if the inputs do not have them all.
  GenericBuilder(ImplicitLocOpBuilder &b, ArrayRef<int64_t> loopSizes,
                 ValueRange dynamicSizes);

  /// An input whose dimensions follow `loops`. One of size 1 broadcasts.
  void addInput(Value tensor, ArrayRef<int64_t> loops);
  /// An input that broadcasts against the loops as in PyTorch.
  void addInput(Value tensor);

  /// The result has one element for each iteration.
  Value build(Type element, Body body);
  /// The result has a dimension for each loop but `reduced`.
  Value buildReduction(ArrayRef<int64_t> reduced, Value identity, Body body);

private:
  Value createOutput(ArrayRef<int64_t> loops, Type element);
  Value create(Value output, ArrayRef<int64_t> loops, bool accumulates,
               Body body);

  ImplicitLocOpBuilder &b;
  SmallVector<int64_t> loopSizes;
  /// For each dynamic loop, an input and dimension that has its size.
  SmallVector<std::pair<Value, int64_t>> sizeSources;
  /// Or else its size itself.
  SmallVector<Value> givenSizes;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
};

/// A linalg.generic with no inputs. `body` computes an element from its
/// coordinates, and may read any tensor by index.
Value createByCoordinates(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                          Type element, GenericBuilder::Body body);

/// The element of `tensor` at `position`.
Expr extractElement(ImplicitLocOpBuilder &b, Value tensor,
                    ArrayRef<Expr> position);

/// A loop of `count` turns over one value, which starts as `initial`. `body`
/// gets the turn's number and the value, and returns the next.
Expr createFold(int64_t count, Expr initial,
                function_ref<Expr(Expr, Expr)> body);

/// `tensor` with the same elements in the same order, in `shape`. Without
/// `dynamicSizes`, the dynamic dimensions are those of `tensor`.
Value createReshape(ImplicitLocOpBuilder &b, Value tensor,
                    ArrayRef<int64_t> shape, ValueRange dynamicSizes = {});

/// A tensor with blocks, reshaped so that its scale broadcasts against it: a
/// dimension of several blocks becomes two, the block and the place in it.
struct BlockSplit {
  BlockSplit(Value data, Value scale);
  /// The same split of another tensor that has the shape of the scale.
  Value splitGrid(ImplicitLocOpBuilder &b, Value grid) const;

  SmallVector<int64_t> dataShape, gridShape;
  /// For each old dimension, how many new ones it has.
  SmallVector<int64_t> parts;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_CONVERSION_LOWERING_H
