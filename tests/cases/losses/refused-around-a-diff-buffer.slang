import ombre;
struct Plain { float value; }
struct Element : IDifferentiable { float mass; Plain extra; no_diff Plain meant; }
RWDiffBuffer<float> state;
RWDiffBuffer<Element> elements;
RWStructuredBuffer<float> values, gradients;

void identityBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, d); }
[BackwardDerivative(identityBackward)] float reads(float x) { return x + state[0]; }
[BackwardDerivative(identityBackward)] float readsConstant(float x) { return x + no_diff state[1]; }
[BackwardDerivative(identityBackward)] float writes(float x) { state[2] = x; return x; }

[Differentiable] float throughBuffer(float x)
{
    state[3] = x * x; //! error only the outermost
    return state[3];
}

[Differentiable] float f(float x)
{
    float sum = reads(x); //! error gives no gradient to what its body reads
    sum += readsConstant(x);
    sum += writes(x + 1); //! error has none for all that its body writes
    sum += state.values.Load(4); //! error `values` has none
    let made = RWDiffBuffer<float>(values, gradients);
    sum += values[0]; //! error `values` has none
    Element lost = { x, { x + 2 }, { x + 3 } }, kept = { x, { 0 }, { x + 4 } };
    elements[0] = lost; //! error `Plain` keeps none
    elements[1] = kept;
    return sum;
}

[Differentiable] float slope(float x) { return fwd_diff(throughBuffer)(diffPair(x, 1)).d; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(values[1]);
    bwd_diff(f)(x, 1);
    values[1] = x.d;
    bwd_diff(slope)(x, 1);
    values[2] = x.d;
}
