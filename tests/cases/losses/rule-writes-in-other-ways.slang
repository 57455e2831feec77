// Each rule gathers a weight's gradient, however it writes, so an unmarked function must not hide it in silence.
//! compiles
struct Sum
{
    float total;
    [mutating] void add(float term) { total += term; }
}
RWStructuredBuffer<float> result;
RWStructuredBuffer<Sum> sums;
TensorView<float> view;
RWTexture2D<float> image;
static float gathered;

void addBySpirv(__ref float total, float term) { spirv_asm { OpStore &total $term }; }
void accumulate(inout float total, float term) { total += term; }

#define WEIGHT(name, write)                                                    \
    [BackwardDerivative(name##Backward)] float name() { return result[0]; }    \
    void name##Backward(float d) { write; }                                    \
    float name##Hidden() { return name(); }
WEIGHT(byHelper, accumulate(result[1], d))
WEIGHT(byMethod, sums[0].add(d))
WEIGHT(inView, view[0] += d)
WEIGHT(inImage, image[uint2(0)] += d)
WEIGHT(inStatic, gathered += d)
WEIGHT(bySpirv, addBySpirv(result[3], d))
WEIGHT(locally, float total = 0; accumulate(total, d))

[Differentiable] float filtered() { return byHelper(); }
[PrimalSubstitute(filtered)] float sampled() { return result[0]; }
float sampledHidden() { return sampled(); }

[Differentiable] float f(float x)
{
    float sum = locallyHidden();
    sum += byHelperHidden(); //! warning `byHelperHidden` is not differentiable
    sum += byMethodHidden(); //! warning `byMethodHidden` is not differentiable
    sum += inViewHidden(); //! warning `inViewHidden` is not differentiable
    sum += inImageHidden(); //! warning `inImageHidden` is not differentiable
    sum += inStaticHidden(); //! warning `inStaticHidden` is not differentiable
    sum += bySpirvHidden(); //! warning `bySpirvHidden` is not differentiable
    sum += sampledHidden(); //! warning `sampledHidden` is not differentiable
    return sum * x;
}

[numthreads(1, 1, 1)] void computeMain()
{
    var x = diffPair(result[2]);
    bwd_diff(f)(x, 1);
    result[2] = x.d + gathered;
}
