// slangc accepts each of these and stops the derivative, so only the last term has a slope. Each gets a warning.
//! buffer result = 3 0 0 0
//! buffer scratch zeros 1
//! expect result = 3 1 1 0
RWStructuredBuffer<float> result;
RWByteAddressBuffer scratch;
static float last;
struct Plain { float value; }
struct Mass : IDifferentiable
{
    float grams;
    [mutating] void setKilograms(float mass) { grams = 1000 * mass; }
}
[Differentiable] T identity<T>(T x) { return x; } //! warning nothing requires this generic type
void remember(float x) { last = x; }
void twice(float x, out float y) { y = 2 * x; }
[BackwardDerivative(weightBackward)] float weight(int i) { return result[i]; }
void weightBackward(int i, float d) { result[3] += d; }
float firstWeight() { return weight(0); }
[ForwardDerivative(valueForward)] float valueOf(Plain p) { return p.value; }
DifferentialPair<float> valueForward(Plain p) { return diffPair(p.value, 0); }

[Differentiable] float f(float x)
{
    Plain listed = { x * x }, meant = { detach(x) }, ruled = { sin(x) };
    float sum = meant.value;
    sum += listed.value; //! warning `Plain` keeps none
    sum += makeTuple(x + 1, 1)._0; //! warning keeps none
    sum += identity(x + 2);
    remember(x + 3); //! warning `remember` is not differentiable
    sum += last;
    float doubled;
    twice(x + 4, doubled); //! warning `twice` is not differentiable
    Mass mass = {};
    mass.setKilograms(x + 5); //! warning is not differentiable
    scratch.Store<float>(0, x + 6); //! warning bytes hold none
    sum += doubled + mass.grams + scratch.Load<float>(0);
    sum += firstWeight(); //! warning `firstWeight` is not differentiable
    sum += valueOf(ruled); //! warning the rule of `valueOf`
    return sum + x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(f)(x, 1);
    result[1] = x.d;
    result[2] = fwd_diff(f)(diffPair(result[0], 1)).d;
}
